#include "tools/api/telling.hpp"

#include <fmt/core.h>

#include <ostream>

#include "reports/escape.hpp"
#include "reports/hunt.hpp"
#include "reports/replay.hpp"

namespace faultline::api {
namespace {

Violation to_violation(const scenario::Violation& violation) {
  return {std::string(name(violation.check)), violation.clause, violation.message};
}

/// `text` with `call` in place of the shell command on its Replay line, if it has one.
std::string with_replay(std::string text, const std::string& command, const std::string& call) {
  const std::string line = fmt::format("  Replay: {}\n", report::terminal_text(command));
  const std::size_t place = text.rfind(line);
  if (place == std::string::npos) return text;
  return text.replace(place, line.size(), fmt::format("  Replay: {}\n", call));
}

std::string replay_call(const std::string& path, const std::string& options = {}) {
  return fmt::format("scenario.replay({}{})", scenario::string_literal(path), options);
}

std::string seed_option(std::uint64_t seed) {
  return fmt::format("{{.seed = {}{}}}", seed, seed > INT64_MAX ? "U" : "");
}

RunReport report_with(const scenario::RunResult& run, const std::string& call) {
  RunReport made{.seed = run.seed, .trace_hash = run.trace_hash};
  for (const scenario::Violation& violation : run.violations) {
    if (violation.expectation != scenario::Expectation::none) continue;
    made.violations.push_back(to_violation(violation));
  }
  made.text = with_replay(report::run_text(run), report::replay_command(run), call);
  return made;
}

/// A run without a verdict is Faultline's bug on the command line. Here it is more likely not.
std::string advice_on_mishap(const scenario::Violation& violation) {
  if (violation.clause == "nondeterminism") {
    return "A seed has to repeat. Look for a process that keeps state outside its Application, or "
           "takes time, chance or files from elsewhere than its Context";
  }
  return "Look at your processes and checks first: a replay runs in this process, under a debugger "
         "if you wish. HuntOptions has the limits on CPU and memory";
}

std::string text_of(chaos::Failure failure, const chaos::HuntTerms& terms,
                    const std::string& repro) {
  if (failure.internal) failure.violation.advice = advice_on_mishap(failure.violation);
  const std::string call = failure.repro.empty()
                               ? "save this as a file for scenario.replay()\n" + repro
                               : replay_call(failure.repro);
  return with_replay(report::failure_text(failure, terms), report::replay_command(failure, terms),
                     call);
}

}  // namespace

RunReport report_of(const scenario::RunResult& run) {
  return report_with(run, fmt::format("scenario.run({})", seed_option(run.seed)));
}

RunReport report_of_replay(const scenario::RunResult& run, const scenario::Loaded& repro) {
  const bool own_seed = run.seed == repro.scenario.seed;
  RunReport made =
      report_with(run, replay_call(run.source, own_seed ? "" : ", " + seed_option(run.seed)));
  if (repro.stamp) {
    made.text += repro.stamp->trace_hash == run.trace_hash
                     ? "The trace hash matches the file's\n"
                     : "The trace hash differs from the file's, as it does once your code, the "
                       "file, the seed or the version has changed\n";
  }
  return made;
}

HuntReport report_of(const chaos::HuntResult& hunt, const std::vector<std::string>& repros,
                     const std::vector<std::string>& warnings) {
  HuntReport made{.seeds_run = hunt.seeds.size()};
  for (const chaos::Failure& failure : hunt.failures) {
    const std::string& repro = repros.at(made.failures.size());
    made.failures.push_back({to_violation(failure.violation), failure.seeds.front(), failure.count,
                             failure.faults_before, failure.faults_after, repro, failure.repro});
    made.text += text_of(failure, hunt.terms, repro) + '\n';
  }
  // The probes that follow are about Faultline's own code.
  const std::string summary = report::hunt_summary_text(hunt);
  made.text += summary.substr(0, summary.rfind("  probes "));
  for (const std::string& warning : warnings) {
    made.text += fmt::format("  warning: {}\n", report::terminal_text(warning));
  }
  return made;
}

}  // namespace faultline::api

namespace faultline {

std::ostream& operator<<(std::ostream& out, const RunReport& report) { return out << report.text; }

std::ostream& operator<<(std::ostream& out, const HuntReport& report) { return out << report.text; }

}  // namespace faultline
