#pragma once

#include "core/host/directory_lock.hpp"
#include "core/host/event_loop.hpp"
#include "core/monitoring/monitor.hpp"
#include "tools/cli/node_commands.hpp"

// The steps that starting a broker and a ZooKeeper server share. What stands in the way of a start
// is thrown as a UsageError.

namespace faultline::cli {

/// The file's settings under the overrides.
Properties load_properties(const NodeArguments& arguments);

[[noreturn]] void refuse_setting(const SettingError& error);

/// Finds out, before anything is changed on disk, whether a port is taken.
void check_can_listen(Runtime& runtime, const Endpoint& endpoint);

/// Gives where it listens.
Endpoint open_monitor(monitoring::Monitor& monitor, const MonitorAddress& address);

host::DirectoryLock lock_directory(const std::string& directory);

/// Logs the obstacle, if there is one a few seconds from now: a node waits for others without end.
Handle warn_if_kept_waiting(Runtime& runtime, std::function<std::optional<std::string>()> obstacle);

struct Announcement {
  std::function<bool()> ready;
  std::function<std::string()> line;
};

/// Runs a node to its end, and prints its line when it is first ready. A failure before that is a
/// refusal to start.
ExitCode serve_node(host::EventLoop& loop, Service& node, const Announcement& announcement);

}  // namespace faultline::cli
