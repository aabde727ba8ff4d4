#include "scenarios/model/fault.hpp"

#include "scenarios/model/spellings.hpp"

namespace faultline::scenario {

std::string_view name(FaultKind kind) { return name_in(fault_kinds, kind); }

std::string to_string(const Target& target) {
  const std::string_view word = name_in(target_kinds, target.kind);
  switch (form_of(target.kind)) {
    case TargetForm::numbered: return fmt::format("{}-{}", word, target.number);
    case TargetForm::named: return fmt::format("{}:{}", word, target.name);
    case TargetForm::partition: return fmt::format("{}:{}-{}", word, target.name, target.number);
    case TargetForm::plain: break;
  }
  return std::string(word);
}

std::string to_string(const Moment& moment) {
  const std::string_view word = name_in(moment_kinds, moment.kind);
  return moment.partition ? fmt::format("{}:{}", word, *moment.partition) : std::string(word);
}

bool can_hit(FaultKind kind, TargetKind target) {
  using enum TargetKind;
  const bool is_zookeeper =
      target == zookeeper || target == zookeeper_leader || target == zookeepers;
  if (acts_on_replies(kind)) return !is_zookeeper;
  if (target == outside) {
    return kind == FaultKind::network_partition || kind == FaultKind::slow_network ||
           kind == FaultKind::packet_loss || kind == FaultKind::reset_connections;
  }
  switch (kind) {
    case FaultKind::stall: return is_client(target) && target != producer && target != process;
    case FaultKind::zombie: return is_client(target);
    case FaultKind::depose:
    case FaultKind::corrupt:
    case FaultKind::expire_session: return !is_client(target) && !is_zookeeper;
    case FaultKind::wipe:
    case FaultKind::slow_disk:
    case FaultKind::disk_full:
    case FaultKind::disk_error: return !is_client(target) || target == process;
    default: return true;
  }
}

}  // namespace faultline::scenario
