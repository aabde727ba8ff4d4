#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "core/host/descriptor.hpp"

namespace faultline::cli {

/// One life of a node: this program, run again as a child. It hears no Ctrl-C of its own, and is
/// killed when this object or this process goes.
class NodeProcess {
 public:
  /// It runs in `directory`, and appends its standard error to `log_path`.
  NodeProcess(const std::string& directory, std::vector<std::string> arguments,
              const std::string& log_path);
  NodeProcess(const NodeProcess&) = delete;
  ~NodeProcess();

  pid_t pid() const { return pid_; }
  void signal(int number) const;

  /// Becomes readable when the process prints or ends.
  int output() const { return output_.number(); }
  /// Call it when output() is readable. Gives how the process ended, if it has.
  std::optional<std::string> receive();
  /// Whether it has printed its line, which a node does when it is ready.
  bool ready() const { return printed_.ends_with('\n'); }
  const std::string& printed() const { return printed_; }

 private:
  pid_t pid_ = 0;
  host::Descriptor output_;
  std::string printed_;
};

}  // namespace faultline::cli
