#include "core/client/admin/admin_call.hpp"

#include <algorithm>

namespace faultline::client {

AdminCall::AdminCall(Admin& admin)
    : admin_(admin),
      retry_(admin.runtime_, retry_backoff(admin.settings_),
             [this] { wanted() ? attempt() : destroy(); }),
      deadline_(admin.runtime_.clock().after(admin.api_timeout_, [this] {
        fail({wire::ErrorCode::request_timed_out,
              last_obstacle_ ? fmt::format("timed out, last with {}", *last_obstacle_)
                             : "timed out waiting for a broker"});
      })) {}

void AdminCall::begin() {
  if (!std::exchange(begun_, true) && wanted()) attempt();
}

void AdminCall::retry(wire::ErrorCode obstacle) {
  last_obstacle_ = obstacle;
  requests_.cancel_all();
  admin_.cluster_.refresh();
  retry_.later();
}

void AdminCall::stumble(wire::ErrorCode error, const std::optional<std::string>& message) {
  if (wire::retriable(error)) return retry(error);
  fail({error, message.value_or(wire::name(error))});
}

void AdminCall::destroy() {
  auto& calls = admin_.calls_;
  calls.erase(std::ranges::find_if(calls, [this](const auto& call) { return call.get() == this; }));
}

}  // namespace faultline::client
