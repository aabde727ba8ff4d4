#include "tools/cli/hunt_console.hpp"

#include <algorithm>

#include "reports/html.hpp"
#include "reports/hunt.hpp"
#include "scenarios/checks/wording.hpp"
#include "tools/cli/interruption.hpp"

namespace faultline::cli {
namespace {

/// "[#####...............] 25%"
std::string progress_bar(double share) {
  constexpr int width = 20;
  const auto filled = static_cast<std::size_t>(share * width);
  return fmt::format("[{:.<{}}] {:3.0f}%", std::string(filled, '#'), width, 100 * share);
}

}  // namespace

HuntConsole::HuntConsole(const chaos::HuntPlan& plan, ReproFolder folder, bool json)
    : plan_(plan), folder_(std::move(folder)), json_(json) {}

bool HuntConsole::carry_on(const chaos::HuntResult& so_far, chaos::Activity activity) {
  if (so_far.timing.wall >= next_progress_) {
    next_progress_ = so_far.timing.wall + 100ms;
    status_.show(progress_text(so_far, activity));
  }
  return !interrupted();
}

std::string HuntConsole::progress_text(const chaos::HuntResult& so_far,
                                       chaos::Activity activity) const {
  const auto runs = static_cast<std::int64_t>(so_far.seeds.size());
  const double planned = plan_.seeds ? static_cast<double>(plan_.seeds->size()) : 1;
  const double share = std::max(static_cast<double>(runs) / planned,
                                to_seconds(so_far.timing.wall) / to_seconds(plan_.time));
  const bool endless = plan_.time == forever && planned > 1e12;
  return fmt::format(
      "{}{} in {}s, {} failed{}", endless ? "" : progress_bar(std::min(share, 1.0)) + "  ",
      scenario::count_of(runs, "seed"), so_far.timing.wall / 1s, so_far.failed_runs(),
      activity == chaos::Activity::shrinking ? "; shrinking" : "");
}

void HuntConsole::ran(const scenario::RunResult& run) {
  if (hashes_ == nullptr) return;
  *hashes_ << fmt::format("{} {}\n", run.seed, scenario::hash_text(run.trace_hash));
}

std::string HuntConsole::save(const std::string& name, const std::string& text) {
  status_.hide();
  return folder_.save(name, text);
}

void HuntConsole::found(const chaos::Failure& failure, const chaos::HuntTerms& terms) {
  status_.hide();
  if (!json_) print(report::failure_text(failure, terms, stdout_colour()) + '\n');
}

ExitCode conclude(const chaos::HuntResult& hunt, bool json, HuntReports& reports) {
  if (reports.junit) reports.junit->replace(report::hunt_junit(hunt));
  if (reports.html) reports.html->replace(report::hunt_page(hunt));
  print(json ? report::hunt_json(hunt) : report::hunt_summary_text(hunt, stdout_colour()));
  if (std::ranges::any_of(hunt.failures, &chaos::Failure::internal))
    return ExitCode::internal_error;
  return hunt.failures.empty() ? ExitCode::held : ExitCode::check_failed;
}

}  // namespace faultline::cli
