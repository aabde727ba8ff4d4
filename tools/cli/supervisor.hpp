#pragma once

#include <functional>
#include <list>

#include "core/runtime/time.hpp"
#include "tools/cli/node_process.hpp"

namespace faultline::cli {

/// Keeps a local cluster's processes running, and says on stderr what becomes of them. From its
/// construction SIGINT, SIGTERM and SIGHUP only ask it to stop.
class Supervisor {
 public:
  explicit Supervisor(std::string directory);

  /// Starts `faultline COMMAND NAME/FILE`, which logs to NAME/log.
  void start(const std::string& command, int id, const std::string& file);
  /// False if it was asked to stop first. Throws a UsageError if a node ends meanwhile.
  bool await_ready();
  /// Restarts nodes that end, until it is asked to stop.
  void supervise();
  /// Stops the nodes of one command. They are killed if that takes long, or on a further Ctrl-C.
  void stop(const std::string& command);

 private:
  struct Node {
    std::string command;
    std::string name;
    std::string file;
    std::optional<NodeProcess> process;
    /// Doubles each time that the node ends without having been ready.
    Duration pause{};
    std::optional<Instant> restart_at;
  };
  using EndHandler = std::function<void(Node&, const std::string& how)>;

  void launch(Node& node);
  std::string log_path(const Node& node) const;
  /// Waits for a signal, a process or the deadline, and takes in what happened.
  void wait(std::optional<Instant> deadline, const EndHandler& on_end);

  std::string directory_;
  host::Descriptor signals_;
  bool stopping_ = false;
  bool impatient_ = false;
  std::list<Node> nodes_;
};

}  // namespace faultline::cli
