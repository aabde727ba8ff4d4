#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "faultline/application.hpp"

// Scenarios with processes and checks of your own, and the ways to run them.

namespace faultline {

namespace api {
class Hosting;
struct Remains;
}  // namespace api

/// Of the library, such as "0.1.0". A seed repeats within one version.
std::string_view version();

/// A scenario or an option that is refused. The message names the key.
class BadScenario : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// What a run has left once it has settled. It lasts until the check returns. An unknown topic or
/// instance throws std::invalid_argument.
class Outcome {
 public:
  Outcome(const Outcome&) = delete;
  Outcome& operator=(const Outcome&) = delete;

  /// What the leaders hold, by partition and offset, without aborted and open transactions.
  std::vector<Record> records(const std::string& topic) const;
  /// The offset that a group would go on from. None if it has committed none.
  std::optional<std::int64_t> committed(const std::string& group, const Partition& partition) const;
  /// The files of an instance such as "billing-1", by name, as its next life would find them.
  std::map<std::string, std::string> files(const std::string& instance) const;
  /// Of all processes, in order of time.
  const std::vector<Note>& notes() const;

  /// Fails the check. The first message is shown, with a count of the rest, and with `story` among
  /// the faults and elections that led to it.
  void fail(std::string message, const std::vector<Note>& story = {}) const;

 private:
  friend class api::Hosting;
  using Fail = std::function<void(std::string message, const std::vector<Note>& story)>;
  Outcome(const api::Remains& remains, Fail fail) : remains_(remains), fail_(std::move(fail)) {}

  const api::Remains& remains_;
  Fail fail_;
};

/// One entry of a scenario file's `faults`.
struct Fault {
  Duration at{};
  /// As in "kill", and "process:billing" or "leader:orders-0".
  std::string kind{};
  std::string target{};
  /// None lasts to the end of the scenario's duration.
  std::optional<Duration> lasts{};
  /// Further keys, with values as for Scenario::set: {{"latency", "50ms"}}.
  std::map<std::string, std::string> with{};
};

struct Violation {
  /// A built-in check such as "durability", or "application" for your own code.
  std::string check{};
  /// The rule that was broken. For your own code it is the check's name, or "exception".
  std::string clause{};
  std::string message{};
};

struct RunOptions {
  /// None takes the scenario's own.
  std::optional<std::uint64_t> seed{};
  /// Takes the log of every node, or only of `log_node`. Logging does not change a run.
  std::ostream* log = nullptr;
  std::string log_node{};
};

struct RunReport {
  std::uint64_t seed = 0;
  /// Those that the scenario's `expect` does not allow, the gravest first.
  std::vector<Violation> violations{};
  std::vector<Note> notes{};
  /// Equal for two runs that went the same way.
  std::uint64_t trace_hash = 0;
  /// The verdict, each violation with its story, how to repeat the run, and the figures.
  std::string text{};

  bool passed() const { return violations.empty(); }
};

struct HuntOptions {
  /// How many seeds, at least 1, and the first of them.
  std::uint64_t seeds = 100;
  std::uint64_t first_seed = 1;
  /// No seed is started after this long.
  std::optional<Duration> time{};
  /// Whether to go on after the lowest seed that fails, to find every way to fail.
  bool keep_going = false;
  /// The most runs that shrinking one failure may take.
  std::uint64_t shrink_runs = 800;
  /// Multiples of this are run twice, to catch code that does not repeat. With 0, none is.
  std::uint64_t recheck = 50;
  /// Where repro files go. Empty writes none.
  std::string repro_directory = "faultline-repros";

  /// Each run is forked, this many at a time; by default one for each core. What your code changes
  /// in memory is therefore lost. With 0 all run in this process, and without the limits below.
  std::optional<unsigned> jobs{};
  Duration max_cpu = std::chrono::minutes(1);
  std::uint64_t max_memory_bytes = std::uint64_t{8} << 30;
};

/// One way to fail, and the smallest scenario that was found to show it.
struct Failure {
  Violation violation{};
  /// The lowest that failed in this way, and how many did.
  std::uint64_t seed = 0;
  std::uint64_t count = 0;
  std::uint64_t faults_before = 0;
  std::uint64_t faults_after = 0;
  /// The scenario's JSON, and its file for Scenario::replay, if one was written.
  std::string repro{};
  std::string repro_path{};
};

struct HuntReport {
  std::uint64_t seeds_run = 0;
  std::vector<Failure> failures{};
  /// Each failure with its story and how to replay it, then the verdict.
  std::string text{};

  bool passed() const { return failures.empty(); }
};

/// These print `text`: EXPECT_TRUE(report.passed()) << report.
std::ostream& operator<<(std::ostream& out, const RunReport& report);
std::ostream& operator<<(std::ostream& out, const HuntReport& report);

/// A scenario file's content, with the code of its processes and checks. Copies are independent.
///
/// Any call may throw BadScenario, but most mistakes show only when the scenario is run. A failed
/// check, or an exception from your code, is never thrown: it is a violation in the report.
class Scenario {
 public:
  using Check = std::function<void(const Outcome&)>;

  /// The default cluster, with no topic yet.
  explicit Scenario(const std::string& name);
  static Scenario load(const std::string& path);
  static Scenario parse(std::string_view json);
  /// One that `faultline scenarios` lists.
  static Scenario built_in(std::string_view name);

  Scenario(const Scenario& other);
  Scenario& operator=(const Scenario& other);
  ~Scenario();

  /// Changes any key, as --set KEY=VALUE does. A value is JSON, or else a string. It does not
  /// reach the Config that a process of yours gives to its clients.
  Scenario& set(std::string_view key, std::string_view value);
  Scenario& set(std::string_view key, Duration value);
  template <std::integral Number>
  Scenario& set(std::string_view key, Number value) {
    if constexpr (std::same_as<Number, bool>) {
      return set(key, value ? "true" : "false");
    } else {
      return set(key, std::to_string(value));
    }
  }
  Scenario& topic(const std::string& name, std::int32_t partitions = 1);
  Scenario& fault(const Fault& fault);

  /// Adds a process, or gives its code to one that the file declares. It starts at time 0, each
  /// instance on a machine of its own, and faults know it as "process:NAME".
  Scenario& process(const std::string& name, ApplicationFactory make);
  template <std::derived_from<Application> App, class... Arguments>
  Scenario& process(const std::string& name, Arguments... arguments) {
    return process(name, factory_of<App>(std::move(arguments)...));
  }
  /// How many there are of a process that has been added. They are NAME-1 and up.
  Scenario& instances(const std::string& process, std::int32_t count);
  /// Adds or replaces a check, which runs once the cluster has settled.
  Scenario& check(const std::string& name, Check check);

  /// As a scenario file.
  std::string json() const;

  /// One run, in this process, with the listed faults and those of `chaos`.
  RunReport run(const RunOptions& options = {}) const;
  /// Runs a repro file in this scenario's place, with this scenario's code.
  RunReport replay(const std::string& repro_path, const RunOptions& options = {}) const;
  /// Runs many seeds with faults drawn within `chaos`, or the default one, and shrinks what fails.
  HuntReport hunt(const HuntOptions& options = {}) const;
  /// Shrinks what run() does with `seed`, if that fails. The options' own seeds play no part.
  HuntReport shrink(std::uint64_t seed, const HuntOptions& options = {}) const;

 private:
  struct Parts;
  explicit Scenario(Parts parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace faultline
