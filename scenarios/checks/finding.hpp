#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/runtime/ids.hpp"
#include "core/runtime/time.hpp"
#include "scenarios/checks/result.hpp"
#include "scenarios/model/check_name.hpp"

namespace faultline::scenario {

/// Why the contract allows a violation.
struct Excuse {
  /// As in: producer "app" has acks=1
  std::string reason;
  /// As in: --set acks=all. Empty if no setting would help.
  std::string remedy;

  bool operator==(const Excuse&) const = default;
};

/// What the contract says of a violation: an excuse, or none for a bug.
using Ruling = std::optional<Excuse>;

/// One loss that the settings allow brings other violations after it, and is reported alone.
enum class Role : std::uint8_t {
  independent,
  loss,
  consequence,  ///< left out if it has an excuse and its topic has a loss
};

/// One instance of a violation.
struct Finding {
  CheckName check = CheckName::assertion;
  /// A literal that names the rule that was broken.
  std::string_view clause;
  std::string message;
  /// The partition concerned, if there is one. The story is told about it.
  std::optional<TopicPartition> partition;
  Ruling excuse;
  /// When it came about, if that is not now.
  std::optional<Duration> at;
  Role role = Role::independent;
  /// Lines of its own for the story, in order of time. The rest is chosen around them.
  std::vector<StoryLine> moments;
};

/// Where checks report. Findings that agree in check, clause, topic and excuse become one
/// violation, with the first one's message and a count.
class Findings {
 public:
  virtual ~Findings() = default;
  virtual void report(Finding finding) = 0;
};

}  // namespace faultline::scenario
