#include "chaos/generator/palette.hpp"

namespace faultline::chaos {
namespace {

using scenario::FaultKind;
using scenario::MomentKind;

template <class Value>
struct Candidate {
  Value value;
  /// The chance, in per cent, that a seed has it, for each Focus.
  int chance[6];
  /// Its weight among those that the seed has.
  int weight;
};

// clang-format off
constexpr Candidate<FaultKind> candidate_kinds[] = {
    {FaultKind::kill,              {45, 50, 40, 60, 50, 50}, 4},
    {FaultKind::stop,              {25, 20, 60, 40, 30, 50}, 3},
    {FaultKind::power_loss,        {30, 70, 10, 20, 30, 30}, 3},
    {FaultKind::wipe,              {20,  0,  0,  5, 15, 10}, 2},
    {FaultKind::pause,             {35, 30, 70, 50, 35, 50}, 4},
    {FaultKind::expire_session,    {50, 60, 15, 45, 50, 50}, 4},
    {FaultKind::depose,            {15, 30,  5,  5, 35, 30}, 3},
    {FaultKind::clock_jump,        { 5, 10, 15, 12,  5, 30}, 1},
    {FaultKind::network_partition, {70, 50, 40, 60, 60, 60}, 6},
    {FaultKind::slow_network,      {30, 25, 20, 30, 25, 50}, 3},
    {FaultKind::packet_loss,       {10, 15, 10, 15, 10, 40}, 2},
    {FaultKind::reset_connections, {15, 30, 25, 35, 20, 50}, 2},
    {FaultKind::slow_disk,         {15, 35,  5, 10, 15, 40}, 2},
    {FaultKind::disk_full,         { 4, 10,  0,  3,  4, 15}, 1},
    {FaultKind::disk_error,        { 4, 10,  0,  3,  4, 15}, 1},
    {FaultKind::corrupt,           {15,  0,  5,  8, 10, 20}, 1},
    {FaultKind::stall,             { 0,  0, 60, 15,  0, 30}, 4},
    {FaultKind::zombie,            { 0,  0, 20, 50,  0, 20}, 3},
    {FaultKind::perturb,           {40, 40, 40, 60, 40, 60}, 3},
};

constexpr Candidate<MomentKind> candidate_moments[] = {
    {MomentKind::leader_change,       {70,  0, 30, 40, 50, 50}, 3},
    {MomentKind::isr_proposal,        {50, 10,  0,  5, 40, 50}, 3},
    {MomentKind::isr_change,          {40, 10,  0, 10, 40, 50}, 2},
    {MomentKind::truncation,          {20,  0,  0,  5, 10, 30}, 1},
    {MomentKind::controller_change,   {15, 20, 10,  5, 25, 30}, 1},
    {MomentKind::broker_registration, {20, 20,  0,  5, 20, 30}, 1},
    {MomentKind::rebalance,           { 0,  0, 90, 35,  0, 50}, 3},
    {MomentKind::transaction_decision, {0,  0,  0, 75,  0, 30}, 4},
    {MomentKind::reassignment,        { 0,  0,  0,  0, 85, 30}, 4},
    {MomentKind::compaction,          {70, 50, 50, 60, 60, 70}, 3},
    {MomentKind::zookeeper_election,  { 0, 50,  0,  0,  0, 30}, 2},
    {MomentKind::zookeeper_sync,      { 0, 80,  0,  0,  0, 30}, 4},
    {MomentKind::disk_sync,           {15, 40, 10, 15, 20, 40}, 2},
};
// clang-format on

template <class Value, std::size_t size>
draw::Odds<Value> draw_subset(const Candidate<Value> (&candidates)[size], Focus focus,
                              std::size_t at_least, auto possible) {
  draw::Odds<Value> chosen;
  while (chosen.size() < at_least) {
    chosen.clear();
    for (const auto& [value, chance, weight] : candidates) {
      if (possible(value) && draw::percent(chance[static_cast<std::size_t>(focus)]))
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
    case Focus::transactions: return {.brokers = 1, .clients = 1};
    case Focus::operations: return {.brokers = 1};
    case Focus::everything: break;
  }
  return {.brokers = 2, .zookeepers = 1, .clients = 1};
}

Features draw_features(Focus focus) {
  const int seldom = focus == Focus::everything ? 35 : 0;
  Features features;
  features.pipeline = draw::percent(
      focus == Focus::transactions ? 65 : seldom + (focus == Focus::operations ? 12 : 0));
  features.transactional_producers =
      focus == Focus::transactions ? !features.pipeline || draw::percent(40)
                                   : draw::percent(seldom + (focus == Focus::operations ? 15 : 3));
  features.compaction = draw::percent(focus >= Focus::transactions ? 35 : 12);
  features.operations = focus == Focus::operations || draw::percent(seldom + 4);
  features.nearest_follower = draw::percent(10);
  return features;
}

Plot draw_plot(Focus focus, const Features& features) {
  using enum Plot;
  if (focus == Focus::transactions) {
    return draw::weighted<Plot>({{3, late_write},
                                 {2, lost_decision},
                                 {3, risen_writer},
                                 {features.pipeline ? 3 : 0, hasty_handover}});
  }
  if (focus == Focus::zookeeper) return shifting_quorum;
  if (focus == Focus::groups) return sleeping_member;
  return draw::weighted<Plot>(
      {{5, bad_homecoming}, {3, quick_elections}, {2, late_controller}, {1, blackout}});
}

}  // namespace

Palette draw_palette(Focus focus) {
  Palette palette = weights_of_tiers(focus);
  const Features& features = palette.features = draw_features(focus);
  palette.kinds = draw_subset(candidate_kinds, focus, 2, [](FaultKind) { return true; });
  palette.moments = draw_subset(candidate_moments, focus, 1, [&](MomentKind kind) {
    if (kind == MomentKind::transaction_decision)
      return features.pipeline || features.transactional_producers;
    if (kind == MomentKind::reassignment) return features.operations;
    return kind != MomentKind::compaction || features.compaction;
  });
  const bool plots_often = focus == Focus::replication || focus == Focus::transactions;
  if (draw::percent(plots_often ? 60 : 35)) palette.plot = draw_plot(focus, features);
  return palette;
}

}  // namespace faultline::chaos
