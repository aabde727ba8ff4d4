#pragma once

#include <optional>
#include <string>

#include "core/wire/api.hpp"
#include "core/wire/decoder.hpp"
#include "core/wire/encoder.hpp"

/// Kafka's request and response headers. The encoding functions return what Channel::send takes,
/// and the decoding ones take what Channel delivers. A server works in two steps:
///
///     Decoder frame(std::move(bytes), {});
///     const auto header = decode_request_header(frame);
///     ... choose the request type by header->api_key, and check the version ...
///     const auto request = decode_request<FetchRequest>(frame, header->api_version);
///     ...
///     channel.send(encode_response<FetchRequest>(response, version, correlation_id));
namespace faultline::wire {

struct RequestHeader {
  ApiKey api_key{};
  std::int16_t api_version = 0;
  std::int32_t correlation_id = 0;
  std::optional<std::string> client_id;
};

/// Reads the part that is the same in all versions. None if it is malformed.
std::optional<RequestHeader> decode_request_header(Decoder& frame);

/// Each of these deals with what lies before the body, and leaves the coder in the body's format.
Encoder begin_request(const Api& api, std::int16_t version, std::int32_t correlation_id,
                      const std::string& client_id);
Encoder begin_response(const Api& api, std::int16_t version, std::int32_t correlation_id);
void skip_to_request_body(Decoder& frame, const Api& api, std::int16_t version);
/// Returns the correlation id.
std::int32_t decode_response_header(Decoder& frame, const Api& api, std::int16_t version);

/// None if the bytes are malformed, here or earlier in the frame.
template <class Message>
std::optional<Message> decode_body(Decoder& frame) {
  std::optional<Message> message(std::in_place);
  frame(*message);
  if (!frame.ok()) message.reset();
  return message;
}

template <class Request>
Payload encode_request(const Request& request, std::int16_t version, std::int32_t correlation_id,
                       const std::string& client_id) {
  Encoder frame = begin_request(Request::api, version, correlation_id, client_id);
  frame(request);
  return frame.finish();
}

/// Continues after decode_request_header.
template <class Request>
std::optional<Request> decode_request(Decoder& frame, std::int16_t version) {
  skip_to_request_body(frame, Request::api, version);
  return decode_body<Request>(frame);
}

template <class Request>
Payload encode_response(const typename Request::Response& response, std::int16_t version,
                        std::int32_t correlation_id) {
  Encoder frame = begin_response(Request::api, version, correlation_id);
  frame(response);
  return frame.finish();
}

}  // namespace faultline::wire
