#include "core/broker/api_table.hpp"

#include <algorithm>

#include "core/wire/messages/api_versions.hpp"

namespace faultline::broker {

bool ApiTable::Route::open_to(Audience audience) const {
  return audience == Audience::brokers ||
         static_cast<std::int16_t>(api.key) < wire::first_internal_api_key;
}

void ApiTable::dispatch(Caller& caller, wire::Decoder& frame) const {
  const wire::ApiKey key = caller.header().api_key;
  if (key == wire::ApiKey::api_versions) return serve_api_versions(caller);
  const auto route = std::ranges::find(routes_, key, [](const Route& r) { return r.api.key; });
  if (route == routes_.end() || !route->open_to(caller.audience()) ||
      !route->api.supports(caller.version())) {
    return caller.hang_up(
        fmt::format("API {} is not served in version {}", static_cast<int>(key), caller.version()));
  }
  route->serve(caller, frame);
}

void ApiTable::serve_api_versions(Caller& caller) const {
  using Request = wire::ApiVersionsRequest;
  wire::ApiVersionsResponse response{.api_keys = {wire::advertise(Request::api)}};
  if (!Request::api.supports(caller.version())) {
    // Every client can read version 0, and then asks again within the range given.
    response.error_code = wire::ErrorCode::unsupported_version;
    return caller.reply<Request>(response, 0);
  }
  for (const Route& route : routes_) {
    if (route.open_to(caller.audience())) response.api_keys.push_back(wire::advertise(route.api));
  }
  std::ranges::sort(response.api_keys, {}, &wire::ApiVersionsResponse::ApiVersion::api_key);
  caller.reply<Request>(response);
}

}  // namespace faultline::broker
