#pragma once

#include "tests/support/test_cluster.hpp"
#include "tests/support/test_socket.hpp"

namespace faultline {

/// A connection to a broker that sends any version of a request, or any bytes.
class RawClient {
 public:
  explicit RawClient(TestCluster& cluster, const std::string& host = "raw",
                     const std::string& broker = "broker-1")
      : node_(cluster.simulation(), host), socket(node_.runtime(), {broker, 9092}) {}

  template <class Request>
  void send(const Request& request, std::int16_t version) {
    socket.connection->send(wire::encode_request(request, version, 1, client_id));
  }

  /// None if the broker hangs up.
  template <class Request>
  std::optional<typename Request::Response> call(const Request& request, std::int16_t version) {
    send(request, version);
    return receive<Request>(version);
  }

  template <class Request>
  std::optional<typename Request::Response> receive(std::int16_t version) {
    EXPECT_TRUE(node_.run_until([&] { return socket.closed || has_frame(); }));
    if (!has_frame()) return std::nullopt;
    wire::Decoder frame(Bytes::copy_of(socket.received.substr(4, frame_size() - 4)), {});
    socket.received.erase(0, frame_size());
    wire::decode_response_header(frame, Request::api, version);
    auto response = wire::decode_body<typename Request::Response>(frame);
    if (!response) throw std::runtime_error("a malformed response");
    return response;
  }

  bool is_dropped_within(Duration time) {
    return node_.run_until([&] { return socket.closed.has_value(); }, time);
  }

 private:
  std::size_t frame_size() const {
    return 4 + load_big_endian<std::uint32_t>(as_bytes(socket.received).data());
  }
  bool has_frame() const {
    return socket.received.size() >= 4 && socket.received.size() >= frame_size();
  }

  SimulatedNode node_;

 public:
  TestSocket socket;
  std::string client_id = "raw";
};

inline wire::RecordBatch batch_of(std::string_view value,
                                  CompressionType codec = CompressionType::none,
                                  wire::ProducerStamp producer = {}) {
  wire::BatchBuilder batch(codec);
  batch.add({.timestamp = WallTime(1s), .value = as_bytes(value)});
  return batch.build(producer);
}

inline wire::ProduceRequest producing(const TopicPartition& partition, Bytes records) {
  return {.timeout_ms = 5s,
          .topic_data = {{partition.topic, {{partition.partition, std::move(records)}}}}};
}

inline wire::ErrorCode error_of(const std::optional<wire::ProduceResponse>& response) {
  return response.value().responses.at(0).partition_responses.at(0).error_code;
}

}  // namespace faultline
