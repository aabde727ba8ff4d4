#include "chaos/generator/episodes.hpp"

#include <map>

#include "chaos/generator/single_faults.hpp"

namespace faultline::chaos {
namespace {

using scenario::Fault;
using scenario::FaultKind;
using scenario::Moment;

/// Faults that strike together: at a time, or on a moment.
using Act = std::vector<Fault>;
using Episode = std::vector<Act>;

class Dramatist {
 public:
  Dramatist(const scenario::Scenario& world, const Palette& palette)
      : world_(world), palette_(palette), singles_(world, palette) {}

  std::vector<Fault> write() && {
    std::vector<Episode> episodes(draw::number(1, 3));
    for (Episode& episode : episodes) episode = draw_episode();
    const Duration gap = draw::one_of({3s, 5s, 5s, 8s});
    for (Duration at = draw::time(0s, 3s); at < world_.duration; at += draw::time(1s, 2 * gap)) {
      play(draw::one_of(episodes), at);
    }
    if (palette_.has(FaultKind::perturb)) perturb_throughout();
    if (draw::percent(15)) leave_one_behind();

    std::vector<Fault> faults;
    for (auto& [at, fault] : by_time_) faults.push_back(std::move(fault));
    return faults;
  }

 private:
  Episode draw_episode() {
    Episode episode(draw::one_of({1, 2, 2, 3, 3}));
    for (Act& act : episode) {
      std::optional<Moment> moment;
      if (draw::percent(&act == &episode.front() ? 10 : 75)) moment = singles_.draw_moment();
      act.resize(draw::one_of({1, 1, 2, 2, 3}));
      for (Fault& fault : act) fault = singles_.draw_fault(moment);
    }
    return episode;
  }

  /// Each act begins while the one before it lasts, or as that heals.
  void play(const Episode& episode, Duration begin) {
    for (const Act& act : episode) {
      Duration shortest = forever;
      for (Fault fault : act) {
        const Duration delay = draw::percent(50) ? 0s : draw::any_scale(1ms, 500ms);
        fault.at = begin;
        (fault.on ? fault.after : fault.at) += delay;
        if (fault.on) fault.within = 10s;
        fault.lasts = singles_.draw_length(fault.kind);
        shortest = std::min(shortest, fault.lasts);
        add(std::move(fault));
      }
      begin += draw::percent(50) ? draw::time(0s, shortest) : shortest;
    }
  }

  void perturb_throughout() {
    for (auto left = draw::number(1, 4); left > 0; --left) {
      Fault fault = singles_.draw_background_perturbation();
      fault.lasts = world_.duration;
      add(std::move(fault));
    }
  }

  /// The rest of the cluster has to settle without it.
  void leave_one_behind() {
    Fault fault = singles_.draw_lasting_fault();
    fault.at = fault.on ? draw::time(0s, world_.duration)
                        : world_.duration - draw::any_scale(100ms, world_.duration / 2);
    fault.lasts = forever;
    add(std::move(fault));
  }

  void add(Fault fault) {
    if (fault.at < world_.duration) by_time_.emplace(fault.at, std::move(fault));
  }

  const scenario::Scenario& world_;
  const Palette& palette_;
  SingleFaults singles_;
  std::multimap<Duration, Fault> by_time_;
};

}  // namespace

std::vector<Fault> draw_episodes(const scenario::Scenario& world, const Palette& palette) {
  return Dramatist(world, palette).write();
}

}  // namespace faultline::chaos
