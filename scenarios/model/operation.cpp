#include "scenarios/model/operation.hpp"

#include "scenarios/model/spellings.hpp"

namespace faultline::scenario {

std::string_view name(OperationKind kind) { return name_in(operation_kinds, kind); }

std::string to_string(const Operation& operation) {
  const std::string_view kind = name(operation.kind);
  if (operation.broker.valid()) return fmt::format("{} of broker-{}", kind, operation.broker);
  if (!operation.group.empty()) return fmt::format("{} of group \"{}\"", kind, operation.group);
  if (!operation.topic.empty()) return fmt::format("{} of topic \"{}\"", kind, operation.topic);
  return std::string(kind);
}

}  // namespace faultline::scenario
