#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/settings/broker_settings.hpp"
#include "core/settings/consumer_settings.hpp"
#include "core/settings/zookeeper_settings.hpp"

namespace faultline {
namespace {

/// Gives one setting an awkward value. Whatever is accepted has to print as text that reads back
/// the same.
void check_round_trip(auto parse) {
  const Properties defaults = describe(*parse({}));
  const std::string name = (*rc::gen::elementOf(defaults)).first;
  const std::string value = *rc::gen::element<std::string>(
      "-2", "-1", "0", "1", "5000", "2147483647", "9223372036854775807", "false", "", "x");
  const auto parsed = parse({{name, value}});
  if (!parsed) {
    RC_ASSERT(defaults.contains(parsed.error().name));
    return;
  }
  const auto again = parse(describe(*parsed));
  RC_ASSERT(static_cast<bool>(again));
  RC_ASSERT(describe(*again) == describe(*parsed));
}

RC_GTEST_PROP(Settings, ReadBackAsTheyPrint, ()) {
  check_round_trip([](const Properties& given) { return parse_broker_settings(given); });
  check_round_trip([](const Properties& given) { return parse_topic_settings(given); });
  check_round_trip([](const Properties& given) { return parse_zookeeper_settings(given); });
  check_round_trip([](const Properties& given) { return parse_consumer_settings(given); });
}

}  // namespace
}  // namespace faultline
