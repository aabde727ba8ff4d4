#pragma once

#include "core/settings/topic_settings.hpp"

namespace faultline {

/// parse_topic_settings, for what ZooKeeper already holds. A version without compaction or
/// throttles checked only the type of their settings, and a broker's defaults can change under a
/// topic. Such a value is passed over, since no broker could start to have it mended.
Result<TopicSettings, SettingError> parse_stored_topic_settings(const Properties& overrides,
                                                                const TopicSettings& defaults);

}  // namespace faultline
