#include "scenarios/checks/fault_wording.hpp"

#include <fmt/core.h>

#include "scenarios/checks/wording.hpp"
#include "scenarios/model/replies.hpp"

namespace faultline::scenario {
namespace {

std::string far_side(const Fault& fault, const std::vector<std::string>& peers) {
  if (fault.from.empty()) return "all other nodes";
  std::vector<std::string> sides;
  for (const Target& target : fault.from) {
    const bool whole_sort = target.kind == TargetKind::brokers ||
                            target.kind == TargetKind::zookeepers ||
                            target.kind == TargetKind::clients;
    if (!whole_sort && !peers.empty()) return list_of(peers);
    sides.push_back(target.kind == TargetKind::zookeepers ? "ZooKeeper" : to_string(target));
  }
  return list_of(sides);
}

/// "the next 2 Produce replies", or without a count "Produce replies".
std::string replies_of(const Fault& fault) {
  const std::string_view api = name_in(tappable_apis, fault.api);
  if (!fault.count) return fmt::format("{} replies", api);
  if (fault.count == 1) return fmt::format("the next {} reply", api);
  return fmt::format("the next {} {} replies", *fault.count, api);
}

}  // namespace

std::string onset_text(const Fault& fault, const std::vector<std::string>& nodes,
                       const std::vector<std::string>& peers) {
  const std::string who = list_of(nodes);
  switch (fault.kind) {
    case FaultKind::kill: return who + " killed";
    case FaultKind::stop: return who + " told to stop";
    case FaultKind::power_loss: return "power lost on " + who;
    case FaultKind::wipe: return who + " killed and wiped";
    case FaultKind::pause: return who + " paused";
    case FaultKind::expire_session: return fmt::format("ZooKeeper session of {} closed", who);
    case FaultKind::depose: return who + " deposed as controller";
    case FaultKind::clock_jump:
      return fmt::format("clock of {} jumps by {}", who, duration_text(fault.by));
    case FaultKind::network_partition:
      return fmt::format("{} cut off from {}{}", who, far_side(fault, peers),
                         fault.one_way ? ", one way" : "");
    case FaultKind::slow_network:
      return fmt::format("network of {} slowed by {}", who, duration_text(fault.latency));
    case FaultKind::packet_loss:
      return fmt::format("network of {} loses {:g}% of packets", who, 100 * fault.probability);
    case FaultKind::reset_connections: return fmt::format("connections of {} reset", who);
    case FaultKind::slow_disk:
      return fmt::format("disk of {} slowed by {}", who, duration_text(fault.latency));
    case FaultKind::disk_full: return fmt::format("disk of {} full", who);
    case FaultKind::corrupt: return "stored bytes damaged on " + who;
    case FaultKind::stall: return fmt::format("application of {} stalled", who);
    case FaultKind::zombie: return who + " paused and replaced";
    case FaultKind::perturb: return fmt::format("{} perturbed at {}", who, fault.point);
    case FaultKind::drop_response: return fmt::format("{} of {} dropped", replies_of(fault), who);
    case FaultKind::error_response:
      return fmt::format("{} of {} turned into {}", replies_of(fault), who, fault.error);
    case FaultKind::disk_error: break;
  }
  return fmt::format("disk of {} failing", who);
}

std::string healing_text(const Fault& fault, const std::vector<std::string>& nodes) {
  const std::string who = list_of(nodes);
  switch (fault.kind) {
    case FaultKind::kill:
    case FaultKind::stop:
    case FaultKind::power_loss:
    case FaultKind::wipe: return who + " started again";
    case FaultKind::stall:
    case FaultKind::pause: return who + " resumed";
    case FaultKind::zombie: return fmt::format("the replaced {} wakes up", who);
    case FaultKind::perturb: return fmt::format("{} no longer perturbed at {}", who, fault.point);
    case FaultKind::network_partition: return who + " reconnected";
    case FaultKind::slow_network:
    case FaultKind::packet_loss: return fmt::format("network of {} back to normal", who);
    case FaultKind::slow_disk:
    case FaultKind::disk_full:
    case FaultKind::disk_error: return fmt::format("disk of {} back to normal", who);
    case FaultKind::drop_response:
    case FaultKind::error_response:
      return fault.count ? "" : fmt::format("replies of {} back to normal", who);
    case FaultKind::expire_session:
    case FaultKind::depose:
    case FaultKind::clock_jump:
    case FaultKind::corrupt:
    case FaultKind::reset_connections: break;
  }
  return {};
}

}  // namespace faultline::scenario
