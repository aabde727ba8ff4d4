#include <fmt/format.h>

#include <memory>

#include "chaos/calibration/calibrate.hpp"
#include "scenarios/model/write.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output_file.hpp"
#include "tools/cli/terminal.hpp"

namespace faultline::cli {
namespace {

ExitCode calibrate_host(const std::optional<std::string>& path) {
  check_scratch_folder();
  std::vector<std::string> in_use;
  std::optional<OutputFile> file = open_output("--out", path, in_use);
  const StatusLine status;
  const chaos::Calibration calibration = chaos::calibrate(
      default_limits(),
      [&](std::string_view step) { status.show(fmt::format("measuring {}", step)); });
  status.hide();

  const std::string text = scenario::format_json(calibration.profile);
  if (file) {
    file->clear();
    file->stream() << text;
    file->flush();
  } else {
    print(text);
  }
  if (!calibration.disturbed.empty()) {
    print_warning(
        fmt::format("other programs were busy while it measured {}, so the profile is off; "
                    "calibrate again on an idle host",
                    fmt::join(calibration.disturbed, ", ")));
  }
  print_note(
      fmt::format("at these prices the probes' simulated CPU time is {:.0f}% off the real, "
                  "on average. Use the profile with --set cluster.profile=FILE",
                  100 * calibration.misfit));
  return ExitCode::held;
}

}  // namespace

Command calibrate_command() {
  const auto path = std::make_shared<std::optional<std::string>>();
  return {"calibrate",
          "Measure this host into a hardware profile",
          {text_option("--out", "FILE", "Write the profile here, not to stdout", *path)},
          [path] { return calibrate_host(*path); }};
}

}  // namespace faultline::cli
