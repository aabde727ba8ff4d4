#pragma once

#include <span>

#include "scenarios/checks/finding.hpp"
#include "scenarios/model/scenario.hpp"

namespace faultline::scenario {

/// How a broker stopped uncleanly, from the least harm to the most. All but `crash` are lossy.
enum class Harm : std::uint8_t {
  crash,       ///< the page cache survives
  power_loss,  ///< what was synced survives
  disk_loss,   ///< a wipe, a disk error or damage: nothing need survive
};

/// A replica between an unclean stop and its return to the ISR.
struct Suspect {
  BrokerId broker;
  Harm harm = Harm::crash;
};

/// The contract's table: whether a partition of `topic` may lose committed records while these of
/// its replicas are suspect at once.
Ruling rule_on_suspects(std::span<const Suspect> suspects, const TopicSpec& topic,
                        const ClusterSpec& cluster);

}  // namespace faultline::scenario
