#pragma once

#include <span>
#include <string>
#include <vector>

#include "tools/cli/command.hpp"

/// What the program gives to shells and editors.
namespace faultline::cli {

/// A command as the parser has it.
struct Syntax {
  struct Parameter {
    /// "--jobs", or for a positional argument "FILE".
    std::string name;
    /// "-j", if it has one.
    std::string short_name;
    /// What the help calls its value. Empty for a flag.
    std::string placeholder;
    std::string help;
  };

  std::string name;
  std::string summary;
  std::vector<Parameter> parameters;
  std::vector<Syntax> commands;
};

/// What the last of `words`, which follow the program's name, could become: a line of WORD, a tab
/// and a description for each, and ":files", ":directories" or ":commands" for the shell to list.
std::string completions(const Syntax& program, std::span<const std::string> words);

Command completion_command();
Command schema_command();

}  // namespace faultline::cli
