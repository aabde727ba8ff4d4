// This is the only file that knows Beast.

#include "tools/serve/http.hpp"

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "core/settings/text.hpp"
#include "scenarios/model/document.hpp"

namespace faultline::serve {
namespace {

namespace http = boost::beast::http;

using Message = http::request<http::string_body>;

constexpr Duration poll_interval = 5ms;

std::string_view field_of(const Message& message, const char* name) {
  const auto value = message[name];
  return {value.data(), value.size()};
}

/// In lower case, and without what follows `separator`.
std::string first_part(std::string_view value, char separator) {
  return lower_case(trim(value.substr(0, value.find(separator))));
}

std::optional<Response> objection_to(const Message& message) {
  // A page can have its own name resolve to the loopback address, and is then its own origin.
  const std::string host = first_part(field_of(message, "Host"), ':');
  if (message.count("Host") != 1 || (host != "127.0.0.1" && host != "localhost")) {
    return error_response(403, "Host has to be 127.0.0.1 or localhost, not " + quote(host));
  }
  // An image or a link has no Origin. "none" is the address bar.
  const std::string_view site = field_of(message, "Sec-Fetch-Site");
  if (message.count("Origin") > 0 || (!site.empty() && site != "none")) {
    return error_response(403, "web pages may not use this API: Origin or Sec-Fetch-Site is set");
  }
  // A form can send any body, but not under this type.
  const std::string type = first_part(field_of(message, "Content-Type"), ';');
  if (type != "application/json" && !(type.empty() && message.body().empty())) {
    return error_response(415, "Content-Type has to be application/json, not " + quote(type));
  }
  return std::nullopt;
}

Response objection_to(const boost::system::error_code& flaw) {
  const auto too_large = [](unsigned status, std::string_view part, std::size_t limit) {
    return error_response(status,
                          fmt::format("the {} is over the limit of {} KiB", part, limit >> 10));
  };
  if (flaw == http::error::body_limit) return too_large(413, "body", HttpServer::max_body_bytes);
  if (flaw == http::error::header_limit) {
    return too_large(431, "header", HttpServer::max_header_bytes);
  }
  return error_response(400, "this is not an HTTP/1 request: " + flaw.message());
}

std::string head_of(const Response& response) {
  const auto reason = http::obsolete_reason(http::int_to_status(response.status));
  return fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: application/json\r\nContent-Length: {}\r\n{}"
      "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\nConnection: close\r\n\r\n",
      response.status, std::string(reason), response.json.size(),
      response.allow.empty() ? "" : "Allow: " + response.allow + "\r\n");
}

}  // namespace

Response error_response(unsigned status, std::string_view cause) {
  return {status, fmt::format("{{\"error\": {}}}\n", scenario::string_literal(cause))};
}

class HttpServer::Exchange final : private Connection::Receiver {
 public:
  Exchange(HttpServer& server, std::unique_ptr<Call> call)
      : server_(server), call_(std::move(call)) {
    parser_.header_limit(max_header_bytes);
    parser_.body_limit(max_body_bytes);
    (*call_)->start(*this);
    end_unless_prompt();
  }

 private:
  /// What follows the request is dropped. To close with it unread would reset the connection, and
  /// the client might never see the response.
  void on_data(Payload data) override {
    if (has_request_) return;
    const bool had_header = parser_.is_header_done();
    unparsed_ += data.flatten().text();
    if (const auto flaw = parse()) return respond(objection_to(flaw));
    if (parser_.is_done()) return handle(parser_.get());
    if (!had_header && parser_.is_header_done() && parser_.get().count("Expect") > 0) {
      (*call_)->send(Bytes::copy_of("HTTP/1.1 100 Continue\r\n\r\n"));
    }
  }
  void on_drained() override {
    if (has_responded_) call_->finish_sending();
  }
  void on_closed(std::error_code) override { end(); }

  boost::system::error_code parse() {
    boost::system::error_code flaw;
    std::size_t used = 0;
    while (!flaw && !parser_.is_done() && used < unparsed_.size()) {
      used += parser_.put(boost::asio::buffer(unparsed_) + used, flaw);
    }
    unparsed_.erase(0, used);
    if (flaw != http::error::need_more) return flaw;
    // Beast puts no limit on the line that begins a chunk.
    if (unparsed_.size() > max_header_bytes) return http::error::header_limit;
    return {};
  }

  void handle(const Message& message) {
    has_request_ = true;
    if (const auto objection = objection_to(message)) return respond(*objection);
    const std::string target(message.target());
    answer_ = server_.handler_(
        {std::string(message.method_string()), target.substr(0, target.find('?')), message.body()});
    await_answer();
  }

  void await_answer() {
    if (const auto response = answer_()) return respond(*response);
    next_ = server_.clock_.after(poll_interval, [this] { await_answer(); });
  }

  void respond(const Response& response) {
    has_request_ = has_responded_ = true;
    const bool head_only = parser_.is_header_done() && parser_.get().method() == http::verb::head;
    (*call_)->send(Bytes::copy_of(head_of(response) + (head_only ? "" : response.json)));
    if ((*call_)->unsent_bytes() == 0) call_->finish_sending();
    end_unless_prompt();
  }

  void end_unless_prompt() {
    next_ = server_.clock_.after(patience, [this] { end(); });
  }
  void end() {
    server_.exchanges_.remove_if([this](const Exchange& exchange) { return &exchange == this; });
  }

  HttpServer& server_;
  std::unique_ptr<Call> call_;
  http::request_parser<http::string_body> parser_;
  std::string unparsed_;
  bool has_request_ = false;
  bool has_responded_ = false;
  Answer answer_;
  Handle next_;
};

HttpServer::HttpServer(Clock& clock, Port& port, std::function<Answer(const Request&)> handler)
    : clock_(clock), port_(port), handler_(std::move(handler)) {
  port.answer_with([this](std::unique_ptr<Call> call) {
    if (exchanges_.size() == max_connections) exchanges_.pop_front();
    exchanges_.emplace_back(*this, std::move(call));
  });
}

HttpServer::~HttpServer() { port_.shut(); }

}  // namespace faultline::serve
