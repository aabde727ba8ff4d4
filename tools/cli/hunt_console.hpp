#pragma once

#include <iosfwd>
#include <string>

#include "chaos/hunt/hunt.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/output_file.hpp"
#include "tools/cli/repro_folder.hpp"
#include "tools/cli/terminal.hpp"

namespace faultline::cli {

/// A hunt's ties to the terminal and the file system.
class HuntConsole final : public chaos::HuntClient {
 public:
  HuntConsole(const chaos::HuntPlan& plan, ReproFolder folder, bool json);

  /// Gets a line for each run.
  void list_hashes_in(std::ostream& stream) { hashes_ = &stream; }

  bool carry_on(const chaos::HuntResult& so_far, chaos::Activity activity) override;
  void ran(const scenario::RunResult& run) override;
  std::string save(const std::string& name, const std::string& text) override;
  void found(const chaos::Failure& failure, const chaos::HuntTerms& terms) override;

  void hide_progress() const { status_.hide(); }

 private:
  std::string progress_text(const chaos::HuntResult& so_far, chaos::Activity activity) const;

  const chaos::HuntPlan& plan_;
  ReproFolder folder_;
  bool json_;
  std::ostream* hashes_ = nullptr;
  StatusLine status_;
  Duration next_progress_{};
};

struct HuntReports {
  std::optional<OutputFile> junit;
  std::optional<OutputFile> html;
};

/// Prints the summary or the JSON, writes any reports, and gives the exit status.
ExitCode conclude(const chaos::HuntResult& hunt, bool json, HuntReports& reports);

}  // namespace faultline::cli
