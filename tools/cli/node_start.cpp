#include "tools/cli/node_start.hpp"

#include "core/settings/text.hpp"
#include "scenarios/model/text_file.hpp"
#include "tools/cli/terminal.hpp"

namespace faultline::cli {

Properties load_properties(const NodeArguments& arguments) {
  Properties properties;
  if (arguments.file) {
    const auto text = scenario::read_text_file(*arguments.file);
    if (!text) throw UsageError(text.error().message);
    std::vector<std::string> repeated;
    auto parsed = parse_properties(*text, &repeated);
    if (!parsed) refuse_setting(parsed.error());
    for (const std::string& name : repeated) print_warning(name + ": given twice; the last counts");
    properties = std::move(*parsed);
  }
  for (const std::string_view assignment : arguments.overrides) {
    const std::size_t equals = assignment.find('=');
    const std::string name(trim(assignment.substr(0, equals)));
    if (equals == std::string_view::npos || name.empty()) {
      throw UsageError("--override: expected KEY=VALUE, found " + quote(assignment));
    }
    properties[name] = trim(assignment.substr(equals + 1));
  }
  return properties;
}

void refuse_setting(const SettingError& error) {
  throw UsageError(fmt::format("{}: {}", error.name, error.problem));
}

void check_can_listen(Runtime& runtime, const Endpoint& endpoint) {
  const auto listener = runtime.network().listen(endpoint, [](auto) {});
  if (listener) return;
  throw UsageError(fmt::format("cannot listen on {}: {}", endpoint, listener.error().message()));
}

Endpoint open_monitor(monitoring::Monitor& monitor, const MonitorAddress& address) {
  const auto endpoint = monitor.listen(address);
  if (endpoint) return *endpoint;
  throw UsageError(fmt::format("cannot listen on {} for metrics: {}", address.endpoint,
                               endpoint.error().message()));
}

host::DirectoryLock lock_directory(const std::string& directory) {
  auto lock = host::DirectoryLock::acquire(directory);
  if (!lock) throw UsageError(lock.error());
  return std::move(*lock);
}

Handle warn_if_kept_waiting(Runtime& runtime,
                            std::function<std::optional<std::string>()> obstacle) {
  return runtime.clock().after(3s, [&runtime, find = std::move(obstacle)] {
    if (const auto found = find()) runtime.log(LogLevel::warning, "still waiting for {}", *found);
  });
}

ExitCode serve_node(host::EventLoop& loop, Service& node, const Announcement& announcement) {
  loop.on_stop_signal([&node] { node.stop(); });
  const bool started = loop.run_until(announcement.ready);
  if (started) {
    print(announcement.line() + '\n');
    loop.run();
  }
  const host::Exit& exit = *loop.exit();
  if (exit.status == ExitStatus::clean) return ExitCode::held;
  print_error(exit.reason);
  return started ? ExitCode::internal_error : ExitCode::bad_input;
}

}  // namespace faultline::cli
