#include "chaos/generator/palette.hpp"

namespace faultline::chaos {
namespace {

using scenario::FaultKind;
using scenario::MomentKind;

template <class Value>
struct Candidate {
  Value value;
  /// The chance, in per cent, that a seed has it, for each Focus.
  int chance[4];
  /// Its weight among those that the seed has.
  int weight;
};

// clang-format off
constexpr Candidate<FaultKind> candidate_kinds[] = {
    {FaultKind::kill,              {45, 50, 40, 50}, 4},
    {FaultKind::stop,              {25, 20, 60, 50}, 3},
    {FaultKind::power_loss,        {30, 70, 10, 30}, 3},
    {FaultKind::wipe,              {20,  0,  0, 10}, 2},
    {FaultKind::pause,             {35, 30, 70, 50}, 4},
    {FaultKind::expire_session,    {50, 60, 15, 50}, 4},
    {FaultKind::depose,            {15, 30,  5, 30}, 3},
    {FaultKind::clock_jump,        { 5, 10, 15, 30}, 1},
    {FaultKind::network_partition, {70, 50, 40, 60}, 6},
    {FaultKind::slow_network,      {30, 25, 20, 50}, 3},
    {FaultKind::packet_loss,       {10, 15, 10, 40}, 2},
    {FaultKind::reset_connections, {15, 30, 25, 50}, 2},
    {FaultKind::slow_disk,         {15, 35,  5, 40}, 2},
    {FaultKind::disk_full,         { 4, 10,  0, 15}, 1},
    {FaultKind::disk_error,        { 4, 10,  0, 15}, 1},
    {FaultKind::corrupt,           {15,  0,  5, 20}, 1},
    {FaultKind::stall,             { 0,  0, 60, 30}, 4},
    {FaultKind::perturb,           {40, 40, 40, 60}, 3},
};

constexpr Candidate<MomentKind> candidate_moments[] = {
    {MomentKind::leader_change,       {70,  0, 30, 50}, 3},
    {MomentKind::isr_proposal,        {50, 10,  0, 50}, 3},
    {MomentKind::isr_change,          {40, 10,  0, 50}, 2},
    {MomentKind::truncation,          {20,  0,  0, 30}, 1},
    {MomentKind::controller_change,   {15, 20, 10, 30}, 1},
    {MomentKind::broker_registration, {20, 20,  0, 30}, 1},
    {MomentKind::rebalance,           { 0,  0, 90, 50}, 3},
    {MomentKind::zookeeper_election,  { 0, 50,  0, 30}, 2},
    {MomentKind::zookeeper_sync,      { 0, 80,  0, 30}, 4},
    {MomentKind::disk_sync,           {15, 40, 10, 40}, 2},
};
// clang-format on

template <class Value, std::size_t size>
draw::Odds<Value> draw_subset(const Candidate<Value> (&candidates)[size], Focus focus,
                              std::size_t at_least) {
  draw::Odds<Value> chosen;
  while (chosen.size() < at_least) {
    chosen.clear();
    for (const auto& [value, chance, weight] : candidates) {
      if (draw::percent(chance[static_cast<std::size_t>(focus)]))
        chosen.emplace_back(weight, value);
    }
  }
  return chosen;
}

Palette weights_of_tiers(Focus focus) {
  switch (focus) {
    case Focus::replication: return {.brokers = 1};
    case Focus::zookeeper: return {.brokers = 1, .zookeepers = 6};
    case Focus::groups: return {.brokers = 1, .clients = 4};
    case Focus::everything: break;
  }
  return {.brokers = 2, .zookeepers = 1, .clients = 1};
}

Plot draw_plot(Focus focus) {
  using enum Plot;
  if (focus == Focus::zookeeper) return shifting_quorum;
  if (focus == Focus::groups) return sleeping_member;
  return draw::weighted<Plot>(
      {{5, bad_homecoming}, {3, quick_elections}, {2, late_controller}, {1, blackout}});
}

}  // namespace

Palette draw_palette(Focus focus) {
  Palette palette = weights_of_tiers(focus);
  palette.kinds = draw_subset(candidate_kinds, focus, 2);
  palette.moments = draw_subset(candidate_moments, focus, 1);
  if (draw::percent(focus == Focus::replication ? 60 : 35)) palette.plot = draw_plot(focus);
  return palette;
}

}  // namespace faultline::chaos
