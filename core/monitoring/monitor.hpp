#pragma once

#include "core/monitoring/exposition.hpp"
#include "core/monitoring/http.hpp"
#include "core/settings/node_file.hpp"

namespace faultline::monitoring {

/// Serves one node's /metrics and /ready.
class Monitor {
 public:
  struct Subject {
    std::function<bool()> ready;
    std::function<void(Exposition&)> write_metrics;
  };

  Monitor(Runtime& runtime, Subject subject);

  /// Gives where it listens.
  Result<Endpoint> listen(const MonitorAddress& address);

 private:
  HttpResponse respond(std::string_view path) const;

  Runtime& runtime_;
  Subject subject_;
  WallTime started_;
  HttpServer http_;
};

}  // namespace faultline::monitoring
