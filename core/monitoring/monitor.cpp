#include "core/monitoring/monitor.hpp"

namespace faultline::monitoring {

Monitor::Monitor(Runtime& runtime, Subject subject)
    : runtime_(runtime),
      subject_(std::move(subject)),
      started_(runtime.clock().wall_time()),
      http_(runtime, [this](std::string_view path) { return respond(path); }) {}

Result<Endpoint> Monitor::listen(const MonitorAddress& address) {
  const std::string& host = address.endpoint.host;
  auto port = http_.listen(address.endpoint);
  if (!port && address.is_default) {
    runtime_.log(LogLevel::warning, "metrics move to another port, since {} cannot be had: {}",
                 address.endpoint, port.error().message());
    port = http_.listen({host, 0});
  }
  if (!port) return port.error();
  return Endpoint{host, *port};
}

HttpResponse Monitor::respond(std::string_view path) const {
  if (path == "/ready") {
    if (subject_.ready()) return {"200 OK", "ready\n"};
    return {"503 Service Unavailable", "not ready\n"};
  }
  if (path != "/metrics") return {"404 Not Found", "try /metrics or /ready\n"};
  Exposition out;
  out.single("ready", "1 while /ready says so", subject_.ready() ? 1 : 0);
  out.single("start_time_seconds", "When the node started, since 1970",
             to_millis(started_.time_since_epoch()) / 1000);
  subject_.write_metrics(out);
  return {"200 OK", out.text()};
}

}  // namespace faultline::monitoring
