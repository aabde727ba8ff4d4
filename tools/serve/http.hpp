#pragma once

#include <list>
#include <optional>

#include "tools/serve/port.hpp"

namespace faultline::serve {

struct Request {
  std::string method;
  /// Without any query.
  std::string path;
  std::string body;
};

struct Response {
  unsigned status = 200;
  std::string json;
  /// For a 405.
  std::string allow;
};

/// {"error": cause}
Response error_response(unsigned status, std::string_view cause);

/// Is asked again and again until it has the response, or the client has left.
using Answer = std::function<std::optional<Response>()>;

/// Serves JSON, one request to a connection, to programs on this machine. A web page in the user's
/// browser is on this machine too, so whatever such a page could send is refused.
class HttpServer {
 public:
  static constexpr std::size_t max_header_bytes = 8 << 10;
  static constexpr std::size_t max_body_bytes = 64 << 10;
  /// A further one takes the place of the oldest.
  static constexpr std::size_t max_connections = 256;
  /// For sending a request, and for taking a response.
  static constexpr Duration patience = 30s;

  HttpServer(Clock& clock, Port& port, std::function<Answer(const Request&)> handler);
  /// Shuts the port.
  ~HttpServer();

 private:
  class Exchange;

  Clock& clock_;
  Port& port_;
  std::function<Answer(const Request&)> handler_;
  std::list<Exchange> exchanges_;
};

}  // namespace faultline::serve
