#include "chaos/generator/episodes.hpp"

#include <map>

#include "chaos/generator/plots.hpp"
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
    if (draw::percent(palette_.clients > palette_.brokers ? 50 : 10)) leave_one_behind();
    if (palette_.plot) retell(*palette_.plot);
    if (!palette_.plot || draw::percent(25)) improvise();
    if (palette_.has(FaultKind::perturb)) perturb_throughout();

    std::vector<Fault> faults;
    for (auto& [at, fault] : by_time_) faults.push_back(std::move(fault));
    return faults;
  }

 private:
  void retell(Plot plot) {
    for (Duration begin = draw::time(1s, 4s); begin < world_.duration;) {
      Duration length{};
      for (Fault& fault : draw_plot_faults(plot, world_)) {
        length = std::max(length, fault.at + fault.lasts);
        fault.at += begin;
        add(std::move(fault));
      }
      begin += length + draw::time(500ms, 3s);
    }
  }

  void improvise() {
    std::vector<Episode> episodes(draw::number(1, 3));
    for (Episode& episode : episodes) episode = draw_episode();
    const Duration gap = draw::one_of({3s, 5s, 5s, 8s});
    for (Duration at = draw::time(0s, 3s); at < world_.duration; at += draw::time(1s, 2 * gap)) {
      play(draw::one_of(episodes), at);
    }
  }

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
      fault.lasts = curtain_;
      add(std::move(fault));
    }
  }

  /// The rest have to settle without it, and with no later fault to shake them loose.
  void leave_one_behind() {
    curtain_ -= 10s;
    for (Fault& fault : singles_.draw_lasting_fault()) {
      fault.at += world_.duration - 4s;
      by_time_.emplace(fault.at, std::move(fault));
    }
  }

  void add(Fault fault) {
    if (fault.at >= curtain_) return;
    if (fault.on) fault.within = std::min(fault.within, curtain_ - fault.at);
    fault.lasts = std::min(fault.lasts, curtain_ - fault.at);
    by_time_.emplace(fault.at, std::move(fault));
  }

  const scenario::Scenario& world_;
  const Palette& palette_;
  SingleFaults singles_;
  /// When the episodes are over.
  Duration curtain_ = world_.duration;
  std::multimap<Duration, Fault> by_time_;
};

}  // namespace

std::vector<Fault> draw_episodes(const scenario::Scenario& world, const Palette& palette) {
  return Dramatist(world, palette).write();
}

}  // namespace faultline::chaos
