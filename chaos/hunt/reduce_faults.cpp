#include <algorithm>

#include "chaos/hunt/reductions.hpp"
#include "scenarios/cluster/layout.hpp"
#include "scenarios/model/write.hpp"

namespace faultline::chaos {
namespace {

using scenario::Fault;
using scenario::FaultKind;
using scenario::Target;
using scenario::TargetKind;

/// Down to whole seconds, or if it is under one to tenths.
Duration rounded(Duration duration) {
  const Duration unit = duration >= 1s ? Duration(1s) : Duration(100ms);
  return duration >= unit ? duration - duration % unit : duration;
}

Target target_for(const scenario::NodeSpec& node) {
  return node.is_client() ? Target{node.kind, node.owner} : Target{node.kind, "", node.number};
}

/// `fault` at the time and on the node at which one of its kind next struck.
std::optional<Fault> unaimed(Fault fault, const Specimen& specimen) {
  const auto& applied = specimen.result.faults;
  const auto struck = std::ranges::find_if(applied, [&](const scenario::AppliedFault& each) {
    return each.at >= fault.at + fault.after && each.kind == name(fault.kind);
  });
  if (!fault.on || struck == applied.end()) return std::nullopt;
  for (const scenario::NodeSpec& node : lay_out(specimen.scenario)) {
    if (node.name != struck->target) continue;
    std::ranges::replace(fault.targets, Target{TargetKind::subject}, target_for(node));
  }
  fault.at = std::chrono::ceil<std::chrono::milliseconds>(struck->at);
  fault.on.reset();
  return fault;
}

/// Some of them may be no different from `fault`.
std::vector<Fault> simpler_forms(const Fault& fault, const Specimen& specimen) {
  std::vector<Fault> forms;
  const auto another = [&]() -> Fault& { return forms.emplace_back(fault); };
  if (const auto timed = unaimed(fault, specimen)) forms.push_back(*timed);
  if (fault.kind == FaultKind::wipe) another().kind = FaultKind::power_loss;
  if (fault.kind == FaultKind::power_loss) another().kind = FaultKind::kill;
  for (std::ptrdiff_t index = 0; fault.targets.size() > 1 && index < std::ssize(fault.targets);
       ++index) {
    std::vector<Target>& targets = another().targets;
    targets.erase(targets.begin() + index);
  }
  another().one_way = false;
  another().from.clear();
  another().within = forever;
  another().after = {};
  another().at = rounded(fault.at);
  another().latency = rounded(fault.latency);
  if (!is_instant(fault.kind)) {
    const Duration lasts = std::min(fault.lasts, specimen.scenario.duration - fault.at);
    if (lasts >= 200ms) another().lasts = rounded(lasts / 2);
    another().lasts = rounded(lasts);
  }
  return forms;
}

Reduction end_at(Duration duration, Duration faults_sooner = {}) {
  return [=](Draft& draft) {
    draft.document.set("duration", scenario::json_duration(duration));
    for (Fault& fault : draft.faults) fault.at -= faults_sooner;
  };
}

}  // namespace

std::vector<Reduction> drop_faults(const Specimen& specimen) {
  std::vector<Reduction> reductions;
  for (std::ptrdiff_t index = 0; index < std::ssize(specimen.scenario.faults); ++index) {
    reductions.emplace_back(
        [index](Draft& draft) { draft.faults.erase(draft.faults.begin() + index); });
  }
  return reductions;
}

std::vector<Reduction> shorten_run(const Specimen& specimen) {
  const std::vector<Fault>& faults = specimen.scenario.faults;
  const Duration duration = specimen.scenario.duration;
  Duration last_onset = faults.empty() ? 0s : faults.back().at;
  for (const auto& struck : specimen.result.faults) last_onset = std::max(last_onset, struck.at);

  std::vector<Reduction> reductions;
  const Duration tail = duration - last_onset;
  Duration previous{};
  for (const Duration kept : {Duration(1s), tail / 2, tail * 3 / 4}) {
    const Duration end = std::chrono::ceil<std::chrono::seconds>(last_onset + kept);
    if (end <= previous || end >= duration) continue;
    reductions.push_back(end_at(end));
    previous = end;
  }
  const Duration wait = faults.empty() ? 0s : faults.front().at;
  for (const Duration saved : {rounded(wait - 1s), rounded(wait / 2)}) {
    if (saved >= 1s) reductions.push_back(end_at(duration - saved, saved));
  }
  return reductions;
}

std::vector<Reduction> simplify_faults(const Specimen& specimen) {
  std::vector<Reduction> reductions;
  const std::vector<Fault>& faults = specimen.scenario.faults;
  for (std::size_t index = 0; index < faults.size(); ++index) {
    for (const Fault& form : simpler_forms(faults[index], specimen)) {
      if (form == faults[index]) continue;
      reductions.emplace_back([index, form](Draft& draft) { draft.faults[index] = form; });
    }
  }
  return reductions;
}

}  // namespace faultline::chaos
