#pragma once

#include "core/settings/consumer_settings.hpp"
#include "core/settings/producer_settings.hpp"
#include "tools/cli/tool.hpp"

/// A tool's client settings. Files come first, then the --producer-property or --consumer-property
/// options, then the `flags` that stand for settings. One that asks for TLS, SASL or transactions
/// is a UsageError, and a real one that has no effect here is a warning.
namespace faultline::cli {

ProducerSettings producer_settings(const ToolArguments& arguments, const Properties& flags);
/// Admin clients use these too.
ConsumerSettings consumer_settings(const ToolArguments& arguments, const Properties& flags = {});

}  // namespace faultline::cli
