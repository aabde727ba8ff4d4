#include "core/monitoring/http.hpp"

#include "core/settings/text.hpp"

namespace faultline::monitoring {
namespace {

std::string format_head(const HttpResponse& response) {
  return fmt::format(
      "HTTP/1.1 {}\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\n"
      "Content-Length: {}\r\nAllow: GET, HEAD\r\nConnection: close\r\n\r\n",
      response.status, response.body.size());
}

bool has_whole_head(std::string_view request) {
  return request.find("\n\r\n") != std::string_view::npos ||
         request.find("\n\n") != std::string_view::npos;
}

}  // namespace

class HttpServer::Exchange final : public Connection::Receiver {
 public:
  Exchange(HttpServer& server, std::unique_ptr<Connection> connection)
      : server_(server),
        connection_(std::move(connection)),
        deadline_(server.runtime_.clock().after(max_exchange_time, [this] { end(); })) {
    connection_->start(*this);
  }

  void on_data(Payload data) override {
    request_ +=
        data.take_contiguous(std::min(data.size(), max_request_bytes - request_.size())).text();
    if (!has_whole_head(request_) && request_.size() < max_request_bytes) return;
    connection_->set_reading(false);
    connection_->send(Bytes::copy_of(server_.answer(request_)));
    if (connection_->unsent_bytes() == 0) end();
  }
  void on_drained() override { end(); }
  void on_closed(std::error_code) override { end(); }

 private:
  void end() {
    server_.exchanges_.remove_if([this](const Exchange& exchange) { return &exchange == this; });
  }

  HttpServer& server_;
  std::unique_ptr<Connection> connection_;
  Handle deadline_;
  std::string request_;
};

HttpServer::HttpServer(Runtime& runtime, Handler handler)
    : runtime_(runtime), handler_(std::move(handler)) {}

HttpServer::~HttpServer() = default;

Result<std::uint16_t> HttpServer::listen(const Endpoint& endpoint) {
  auto listener = runtime_.network().listen(endpoint, [this](auto connection) {
    if (exchanges_.size() == max_connections) exchanges_.pop_front();
    exchanges_.emplace_back(*this, std::move(connection));
  });
  if (!listener) return listener.error();
  listener_ = std::move(*listener);
  return listener_->port();
}

std::string HttpServer::answer(std::string_view request) const {
  if (!has_whole_head(request)) return format_head({"431 Request Header Fields Too Large"});
  const auto words = split(request.substr(0, request.find('\n')), ' ');
  if (words.size() != 3 || !words[2].starts_with("HTTP/1."))
    return format_head({"400 Bad Request"});
  if (words[0] != "GET" && words[0] != "HEAD") return format_head({"405 Method Not Allowed"});
  const HttpResponse response = handler_(words[1].substr(0, words[1].find('?')));
  return words[0] == "GET" ? format_head(response) + response.body : format_head(response);
}

}  // namespace faultline::monitoring
