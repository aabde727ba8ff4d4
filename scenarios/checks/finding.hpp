#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/runtime/ids.hpp"
#include "core/runtime/time.hpp"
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

/// One instance of a violation.
struct Finding {
  CheckName check = CheckName::assertion;
  /// A literal that names the rule that was broken.
  std::string_view clause;
  std::string message;
  /// The partition concerned, if there is one. The story is told about it.
  std::optional<TopicPartition> partition;
  /// None for a bug.
  std::optional<Excuse> excuse;
  /// When it came about, if that is not now.
  std::optional<Duration> at;
};

/// Where checks report. Findings that agree in check, clause, partition and cause become one
/// violation, with the first one's message and a count.
class Findings {
 public:
  virtual ~Findings() = default;
  virtual void report(Finding finding) = 0;
};

}  // namespace faultline::scenario
