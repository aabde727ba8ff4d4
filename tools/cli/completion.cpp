#include "tools/cli/completion.hpp"

#include <algorithm>
#include <memory>

#include "core/settings/text.hpp"
#include "scenarios/library/library.hpp"
#include "scenarios/model/defects.hpp"
#include "tools/cli/options.hpp"
#include "tools/cli/terminal.hpp"

namespace faultline::cli {
namespace {

/// The files of tools/share, by their stems.
constexpr Named<std::string_view> shared_files[] = {
#include "embedded_files.inc"
};

constexpr std::string_view shells[] = {"bash", "zsh", "fish"};

/// The answer to one request for completions.
class Offers {
 public:
  explicit Offers(std::string_view typed) : typed_(typed) {}

  void word(std::string_view candidate, std::string_view description = {}) {
    if (!candidate.starts_with(typed_)) return;
    lines_ += fmt::format("{}{}{}\n", candidate, description.empty() ? "" : "\t", description);
  }

  void values(const Syntax& command, const Syntax::Parameter& parameter) {
    const std::string& value = parameter.placeholder;
    if (value == "SCENARIO" || (command.name == "scenarios" && value == "NAME")) {
      for (const scenario::BuiltIn& built_in : scenario::built_ins()) word(built_in.name);
    }
    if (parameter.name == "--defect") {
      for (const auto& defect : scenario::defects) word(defect.name, defect.origin);
    }
    if (parameter.name == "--log") {
      for (const auto& level : log_levels) word(level.name);
    }
    if (value == "SHELL") {
      for (const std::string_view shell : shells) word(shell);
    }
    if (value == "SCENARIO" || value == "FILE") files();
    if (value == "DIR") lines_ += ":directories\n";
  }

  void files() { lines_ += ":files\n"; }
  void commands() { lines_ += ":commands\n"; }
  const std::string& lines() const { return lines_; }

 private:
  std::string_view typed_;
  std::string lines_;
};

bool is_option(const Syntax::Parameter& parameter) { return parameter.name.starts_with('-'); }

void offer_within(const Syntax& command, std::string_view previous, bool option_begun,
                  Offers& offers) {
  for (const Syntax::Parameter& parameter : command.parameters) {
    const bool named = previous == parameter.name || previous == parameter.short_name;
    if (named && previous.starts_with('-') && !parameter.placeholder.empty()) {
      return offers.values(command, parameter);
    }
  }
  const auto positional = std::ranges::find_if_not(command.parameters, is_option);
  if (!option_begun && positional != command.parameters.end()) {
    return offers.values(command, *positional);
  }
  for (const Syntax& inner : command.commands) offers.word(inner.name, inner.summary);
  if (!option_begun && !command.commands.empty()) return;
  for (const Syntax::Parameter& parameter : command.parameters) {
    if (is_option(parameter)) offers.word(parameter.name, parameter.help);
  }
}

ExitCode print_completion_script(const std::optional<std::string>& shell) {
  if (!shell) throw UsageError("completion needs a shell: bash, zsh or fish");
  if (std::ranges::count(shells, *shell) == 0) {
    throw UsageError("unknown shell " + quote(*shell) + suggestion(*shell, shells));
  }
  print(*value_in(shared_files, *shell));
  return ExitCode::held;
}

}  // namespace

std::string completions(const Syntax& program, std::span<const std::string> words) {
  const std::string typed = words.empty() ? "" : words.back();
  Offers offers(typed);
  if (words.size() <= 1) {
    offer_within(program, "", typed.starts_with('-'), offers);
    return offers.lines();
  }
  const auto before = words.first(words.size() - 1);
  const auto command = std::ranges::find(program.commands, before.front(), &Syntax::name);
  if (before.front() == "serve" && before.back() == "--") {
    offers.commands();
  } else if (std::ranges::count(before, "--") > 0) {
    offers.files();
  } else if (command != program.commands.end()) {
    offer_within(*command, before.back(), typed.starts_with('-'), offers);
  }
  return offers.lines();
}

Command completion_command() {
  const auto shell = std::make_shared<std::optional<std::string>>();
  return {"completion",
          "Print the script that completes this program's commands in a shell",
          {text_option("SHELL", "", "bash, zsh or fish", *shell)},
          [shell] { return print_completion_script(*shell); }};
}

Command schema_command() {
  return {"schema", "Print the JSON Schema of scenario files", {}, [] {
            print(*value_in(shared_files, "scenario"));
            return ExitCode::held;
          }};
}

}  // namespace faultline::cli
