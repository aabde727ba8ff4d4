#pragma once

#include <functional>
#include <list>
#include <string>

#include "core/runtime/runtime.hpp"

namespace faultline::monitoring {

struct HttpResponse {
  /// Such as "200 OK".
  std::string_view status;
  std::string body;
};

/// Answers one GET or HEAD on each connection, in plain text. What a caller can cost it is bounded:
/// by the size of a request, by time, and by the number of connections, of which the oldest goes.
class HttpServer {
 public:
  static constexpr std::size_t max_request_bytes = 8192;
  static constexpr std::size_t max_connections = 16;
  static constexpr Duration max_exchange_time = 10s;

  /// Is given the path without its query.
  using Handler = std::function<HttpResponse(std::string_view path)>;

  HttpServer(Runtime& runtime, Handler handler);
  ~HttpServer();

  /// Gives the port, which the system picks if 0 was asked for.
  Result<std::uint16_t> listen(const Endpoint& endpoint);

 private:
  class Exchange;

  std::string answer(std::string_view request) const;

  Runtime& runtime_;
  Handler handler_;
  std::unique_ptr<Listener> listener_;
  std::list<Exchange> exchanges_;
};

}  // namespace faultline::monitoring
