#include "chaos/compare/notes.hpp"

#include <algorithm>
#include <cctype>
#include <functional>
#include <map>
#include <set>

#include "scenarios/checks/wording.hpp"

namespace faultline::chaos {
namespace {

using scenario::RunResult;
using scenario::Scenario;

constexpr std::size_t enough_seeds = 5;
constexpr std::size_t variants_named = 6;

/// When and how, whichever nodes had the roles.
std::set<std::pair<Duration, std::string>> strikes_of(const RunResult& run) {
  std::set<std::pair<Duration, std::string>> strikes;
  for (const scenario::AppliedFault& fault : run.faults) strikes.emplace(fault.at, fault.kind);
  return strikes;
}

bool outruns_the_disks(const RunResult& run, const Scenario& scenario) {
  const scenario::ClusterSpec& cluster = scenario.cluster;
  const double drives = cluster.host ? 1 : cluster.all_brokers();
  return static_cast<double>(run.usage.disk_bytes) >
         drives * static_cast<double>(cluster.disk.bytes_per_s) * to_seconds(scenario.duration);
}

class Notes {
 public:
  Notes(const Comparison& comparison, const Grid& grid) : comparison_(comparison), grid_(grid) {
    for (std::size_t index = 0; index < comparison.variants.size(); ++index) {
      if (!comparison.variants[index].skipped) ran_.push_back(index);
    }
  }

  std::vector<std::string> write() && {
    if (ran_.empty()) return {};
    on_bugs();
    on_demonstrations();
    on_seeds();
    on_faults();
    on_luck();
    on_gaps();
    for (std::size_t key = 0; key < comparison_.keys.size(); ++key) on_effect_of(key);
    on_costs();
    on_elections();
    return std::move(notes_);
  }

 private:
  using Test = std::function<bool(const Variant&, const Scenario&)>;

  const Scenario& scenario_of(std::size_t index) const {
    return grid_.combinations[index].loaded->scenario;
  }

  /// Adds "In #2 and #5, `rest`", or if it holds for all, `rest` as a sentence of its own.
  void note_where(const Test& holds, std::string_view rest) {
    std::vector<std::string> numbers;
    for (const std::size_t index : ran_) {
      if (!holds(comparison_.variants[index], scenario_of(index))) continue;
      numbers.push_back(fmt::format("#{}", index + 1));
    }
    if (numbers.empty()) return;
    std::string note(rest);
    if (numbers.size() < ran_.size()) {
      note.insert(0, fmt::format("In {}, ", scenario::list_of(numbers, variants_named)));
    }
    note[0] = static_cast<char>(std::toupper(note[0]));
    notes_.push_back(std::move(note));
  }

  void note_where_a_run(const std::function<bool(const RunResult&)>& holds, std::string_view rest) {
    note_where([&](const Variant& variant,
                   const Scenario&) { return std::ranges::any_of(variant.runs, holds); },
               rest);
  }

  void on_bugs() {
    note_where_a_run(
        [](const RunResult& run) {
          return !run.has_defect() && std::ranges::count(run.violations, scenario::Cause::bug,
                                                         &scenario::Violation::cause) > 0;
        },
        "a check failed that the settings promise. That is a bug in Faultline, so do not rely on "
        "those figures, and please report it with the run's replay command.");
  }

  void on_demonstrations() {
    note_where(
        [](const Variant&, const Scenario& scenario) { return !scenario.expect.violates.empty(); },
        "the scenario's expect.violates demands that a check fail, so a safe variant misses it. To "
        "choose settings, add --set expect.violates=null.");
  }

  void on_seeds() {
    const std::size_t seeds = comparison_.seeds.size();
    if (seeds >= enough_seeds) return;
    notes_.push_back(fmt::format(
        "{}. Try --seeds 1..{}.",
        seeds == 1 ? "One seed shows no spread, so a variant may beat another by luck"
                   : fmt::format("With {} seeds, only a very steady lead counts as a win", seeds),
        2 * enough_seeds));
  }

  void on_faults() {
    note_where(
        [](const Variant& variant, const Scenario&) {
          return !variant[Figure::fault_records_per_s];
        },
        "no fault struck, so the figures show what replication and acks cost, but not what they "
        "buy.");
    if (!comparison_.same_fault_plans) {
      notes_.emplace_back(
          "The fault plans are not the same for all variants, since what is varied changes the "
          "scenario's faults, its chaos or the time that they have.");
      return;
    }
    const scenario::ClusterSpec& smallest =
        scenario_of(std::ranges::min(ran_, {}, [&](std::size_t index) {
          return scenario_of(index).cluster.brokers;
        })).cluster;
    note_where(
        [&](const Variant&, const Scenario& scenario) {
          return scenario.chaos && scenario.cluster.brokers > smallest.brokers;
        },
        "random faults pick among the brokers that every variant has, so that they are the same "
        "for all. A larger cluster fails more often than this shows.");
    const Variant& first = comparison_.variants[ran_.front()];
    note_where(
        [&](const Variant& variant, const Scenario&) {
          return !std::ranges::equal(variant.runs, first.runs, {}, strikes_of, strikes_of);
        },
        fmt::format("the faults were planned as in #{} but did not strike alike: one found no "
                    "target in some variants, or waited for a moment of the run.",
                    ran_.front() + 1));
  }

  void on_luck() {
    note_where(
        [](const Variant& variant, const Scenario&) {
          return variant[Figure::fault_records_per_s] && variant[Figure::lost]->most == 0 &&
                 variant.copies.usual == 1;
        },
        "a record is acknowledged when one broker has it. These faults lost none, but a wipe or a "
        "power-loss of that broker can.");
    note_where(
        [](const Variant& variant, const Scenario& scenario) {
          return std::ranges::any_of(
              variant.runs, [&](const RunResult& run) { return outruns_the_disks(run, scenario); });
        },
        "brokers wrote more than their disks can take in that time, and the page cache held the "
        "rest. A longer run would be slower.");
  }

  void on_gaps() {
    note_where(
        [](const Variant& variant, const Scenario& scenario) {
          return std::ranges::all_of(variant.runs, [&](const RunResult& run) {
            return run.steady.throughput.period < scenario.duration / 10;
          });
        },
        "less than a tenth of the time was steady state. Give the faults a later start or more "
        "room, or compare with --set faults=null --set chaos=null.");
    note_where(
        [](const Variant& variant, const Scenario&) {
          return variant.bottleneck.kind == Bottleneck::Kind::round_trips;
        },
        "nothing was saturated, yet producers had more to send: they were waiting for replies. "
        "Larger batches, more requests in flight or more producers would carry more.");
    note_where(
        [](const Variant&, const Scenario& scenario) {
          return std::ranges::any_of(scenario.producers,
                                     [](const auto& producer) { return !producer.records_per_s; });
        },
        R"(a producer's rate is "max", so latency is mostly the wait in its own full buffer.)");
    note_where(
        [](const Variant&, const Scenario& scenario) {
          return std::ranges::any_of(scenario.producers, [](const auto& producer) {
            return producer.settings.acks == Acks::none;
          });
        },
        "a record counts as acknowledged once it is sent, since acks is 0.");
  }

  /// Variants that differ only in `key`, and have the same trace on every seed, were the same run.
  void on_effect_of(std::size_t key) {
    std::map<std::vector<std::string>, const Variant*> by_other_values;
    bool compared = false;
    for (const std::size_t index : ran_) {
      const Variant& variant = comparison_.variants[index];
      std::vector<std::string> others = variant.values;
      others[key].clear();
      const auto [twin, is_first] = by_other_values.emplace(std::move(others), &variant);
      if (is_first) continue;
      compared = true;
      if (!std::ranges::equal(variant.runs, twin->second->runs, {}, &RunResult::trace_hash,
                              &RunResult::trace_hash)) {
        return;
      }
    }
    if (!compared) return;
    notes_.push_back(
        fmt::format("Varying {} changed nothing in these runs.", comparison_.keys[key]));
  }

  void on_costs() {
    note_where(
        [](const Variant&, const Scenario& scenario) { return !scenario.cluster.cpu.measured; },
        "CPU costs are the defaults, not measured ones: trust the order of the variants "
        "more than the figures. `faultline calibrate` measures a host for cluster.profile.");
    note_where(
        [](const Variant&, const Scenario& scenario) { return scenario.cluster.cpu.measured; },
        "costs come from cluster.profile, so the figures are for the host that it measured.");
    notes_.emplace_back(
        "The figures are simulated, for Faultline's own broker. docs/accuracy.md gives their error "
        "against real processes, and what the model leaves out.");
  }

  void on_elections() {
    note_where_a_run(
        [](const RunResult& run) { return run.behaves_like == "faultline" && !run.faults.empty(); },
        "the cluster behaves like faultline, which can keep records that Apache Kafka loses. For "
        "Kafka's rules, --set behaves_like=kafka-4 or kafka-3.");
  }

  const Comparison& comparison_;
  const Grid& grid_;
  /// The variants that were not skipped.
  std::vector<std::size_t> ran_;
  std::vector<std::string> notes_;
};

}  // namespace

std::vector<std::string> notes_on(const Comparison& comparison, const Grid& grid) {
  return Notes(comparison, grid).write();
}

}  // namespace faultline::chaos
