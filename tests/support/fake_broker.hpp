#pragma once

#include <algorithm>
#include <list>
#include <map>

#include "core/wire/channel.hpp"
#include "core/wire/headers.hpp"
#include "core/wire/messages/api_versions.hpp"
#include "tests/support/simulated_node.hpp"

namespace faultline {

/// A server on a simulated machine that speaks Kafka's framing and answers as a test tells it to.
class FakeBroker {
 public:
  FakeBroker(sim::Simulation& simulation, BrokerId id)
      : id_(id), endpoint_{fmt::format("broker-{}", id), 9092}, node_(simulation, endpoint_.host) {
    on<wire::ApiVersionsRequest>([this](const wire::ApiVersionsRequest&) { return versions(); });
    listen();
  }

  BrokerId id() const { return id_; }
  const Endpoint& endpoint() const { return endpoint_; }
  sim::Machine& machine() { return node_.machine(); }

  /// Serves and advertises an API. After an answer of none, the connection gets no more answers,
  /// though its requests are still handled.
  template <class Request>
  void on(const std::function<std::optional<typename Request::Response>(const Request&)>& answer,
          std::int16_t max_version = Request::api.max_version) {
    wire::Api api = Request::api;
    api.max_version = max_version;
    const auto serve = [answer](wire::Decoder& frame, const wire::RequestHeader& header) {
      const auto response =
          answer(wire::decode_request<Request>(frame, header.api_version).value());
      if (!response) return Payload();
      return wire::encode_response<Request>(*response, header.api_version, header.correlation_id);
    };
    served_.insert_or_assign(api.key, Served{api, serve});
  }

  /// Closes its connections and refuses new ones, until listen().
  void shut_down() {
    listener_.reset();
    peers_.clear();
  }
  void listen() {
    listener_ = *node_.runtime().network().listen(
        endpoint_, [this](std::unique_ptr<Connection> peer) { accept(std::move(peer)); });
  }
  /// Sends a frame of its own on every connection.
  void send_unasked(const Payload& frame) {
    for (Peer& peer : peers_) peer.channel->send(frame);
  }

  std::size_t open_connections() const { return peers_.size(); }
  /// The version of each request with this key so far.
  const std::vector<std::int16_t>& requests(wire::ApiKey key) { return requests_[key]; }

 private:
  struct Served {
    wire::Api api;
    std::function<Payload(wire::Decoder&, const wire::RequestHeader&)> serve;
  };

  struct Peer {
    std::optional<wire::Channel> channel;
    bool muted = false;
  };

  wire::ApiVersionsResponse versions() const {
    wire::ApiVersionsResponse response;
    for (const auto& [key, served] : served_) response.api_keys.push_back(advertise(served.api));
    return response;
  }

  void accept(std::unique_ptr<Connection> connection) {
    const auto peer = peers_.emplace(peers_.end());
    peer->channel.emplace(
        node_.runtime(), std::move(connection), INT32_MAX,
        wire::Channel::Handlers{
            .on_frame = [this, peer](Payload bytes) { handle(*peer, std::move(bytes)); },
            .on_closed = [this, peer](std::error_code /*error*/) { peers_.erase(peer); }});
  }

  void handle(Peer& peer, Payload bytes) {
    wire::Decoder frame(std::move(bytes), {});
    const wire::RequestHeader header = wire::decode_request_header(frame).value();
    requests_[header.api_key].push_back(header.api_version);
    const Served& served = served_.at(header.api_key);
    if (header.api_key == wire::ApiKey::api_versions && !served.api.supports(header.api_version)) {
      return peer.channel->send(wire::encode_response<wire::ApiVersionsRequest>(
          {wire::ErrorCode::unsupported_version, {advertise(served.api)}}, 0,
          header.correlation_id));
    }
    Payload response = served.serve(frame, header);
    peer.muted |= response.empty();
    if (!peer.muted) peer.channel->send(std::move(response));
  }

  BrokerId id_;
  Endpoint endpoint_;
  SimulatedNode node_;
  std::map<wire::ApiKey, Served> served_;
  std::map<wire::ApiKey, std::vector<std::int16_t>> requests_;
  std::unique_ptr<Listener> listener_;
  std::list<Peer> peers_;
};

}  // namespace faultline
