#include "core/wire/headers.hpp"

namespace faultline::wire {
namespace {

/// The tagged fields that end a flexible header. In the classic encoding it takes no bytes.
struct HeaderTags {
  static void fields(auto& /*self*/, auto& /*io*/) {}
};

/// A client reads the answer to ApiVersions before it knows which versions the broker has.
bool response_header_has_tags(const Api& api) { return api.key != ApiKey::api_versions; }

}  // namespace

std::optional<RequestHeader> decode_request_header(Decoder& frame) {
  RequestHeader header;
  frame.set_format({Encoding::classic});
  frame(header.api_key, header.api_version, header.correlation_id, header.client_id);
  if (!frame.ok()) return std::nullopt;
  return header;
}

Encoder begin_request(const Api& api, std::int16_t version, std::int32_t correlation_id,
                      const std::string& client_id) {
  Encoder frame = Encoder::framed({Encoding::classic});
  frame(api.key, version, correlation_id, client_id);
  frame.set_format(api.format(version));
  frame(HeaderTags{});
  return frame;
}

Encoder begin_response(const Api& api, std::int16_t version, std::int32_t correlation_id) {
  Encoder frame = Encoder::framed(api.format(version));
  frame(correlation_id);
  if (response_header_has_tags(api)) frame(HeaderTags{});
  return frame;
}

void skip_to_request_body(Decoder& frame, const Api& api, std::int16_t version) {
  frame.set_format(api.format(version));
  HeaderTags tags;
  frame(tags);
}

std::int32_t decode_response_header(Decoder& frame, const Api& api, std::int16_t version) {
  frame.set_format(api.format(version));
  std::int32_t correlation_id = 0;
  frame(correlation_id);
  HeaderTags tags;
  if (response_header_has_tags(api)) frame(tags);
  return correlation_id;
}

}  // namespace faultline::wire
