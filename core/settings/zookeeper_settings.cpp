#include "core/settings/zookeeper_settings.hpp"

#include "core/settings/declaration.hpp"

namespace faultline {
namespace settings {

Settings declare(ZooKeeperSettings& zookeeper) {
  // The longest session, of 20 ticks, has to fit the protocol's 32 bits of milliseconds.
  constexpr std::int64_t longest_tick_ms = int_max / 20;
  return {
      period("tickTime", zookeeper.tick_time, {.min = 1, .max = longest_tick_ms}),
      number("initLimit", zookeeper.init_limit, 1),
      number("syncLimit", zookeeper.sync_limit, 1),
      period("minSessionTimeout", zookeeper.min_session_timeout, {.min = -1, .unlimited = -1}),
      period("maxSessionTimeout", zookeeper.max_session_timeout, {.min = -1, .unlimited = -1}),
      number("snapCount", zookeeper.snap_count, 2),
      number("autopurge.snapRetainCount", zookeeper.snap_retain_count, 1),
  };
}

}  // namespace settings

Result<ZooKeeperSettings, SettingError> parse_zookeeper_settings(const Properties& properties) {
  // To ZooKeeper a session bound of -1 is one that was not given.
  ZooKeeperSettings zookeeper{.min_session_timeout = forever, .max_session_timeout = forever};
  const auto declared = settings::declare(zookeeper);
  if (auto error = settings::assign_all(declared, properties, SettingOwner::zookeeper)) {
    return *error;
  }
  const Duration tick = zookeeper.tick_time;
  if (zookeeper.min_session_timeout == forever) zookeeper.min_session_timeout = 2 * tick;
  if (zookeeper.max_session_timeout == forever) zookeeper.max_session_timeout = 20 * tick;
  if (zookeeper.min_session_timeout > zookeeper.max_session_timeout) {
    return SettingError{"maxSessionTimeout", "must be at least minSessionTimeout"};
  }
  if (zookeeper.init_limit > forever / tick) return SettingError{"initLimit", "is over a century"};
  if (zookeeper.sync_limit > forever / tick) return SettingError{"syncLimit", "is over a century"};
  return zookeeper;
}

Properties describe(const ZooKeeperSettings& settings) {
  ZooKeeperSettings zookeeper = settings;
  return settings::print_all(settings::declare(zookeeper));
}

}  // namespace faultline
