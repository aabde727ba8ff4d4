#pragma once

#include "core/client/admin/admin.hpp"
#include "core/host/event_loop.hpp"
#include "tools/cli/tool_settings.hpp"

namespace faultline::cli {

/// A tool's event loop and admin client, for straight-line code. Failures are thrown as ToolError.
class ToolSession {
 public:
  /// Returns once a bootstrap server has answered, and gives up within seconds if none does.
  explicit ToolSession(const ClientSettings& settings, Duration api_timeout = 30s);
  explicit ToolSession(const ConsumerSettings& settings)
      : ToolSession(settings, settings.default_api_timeout) {}

  host::EventLoop& loop() { return loop_; }
  Runtime& runtime() { return loop_.runtime(); }

  /// False if `limit` passed first.
  bool run_until(const std::function<bool()>& done, Duration limit = forever);
  /// Until the operation has called back.
  void finish(const Handle& operation) {
    run_until([&] { return !operation.pending(); });
  }

  /// Makes one call of the admin client, whose last parameter is its callback.
  template <class T, class Method, class... Arguments>
  T call(Method method, const Arguments&... arguments) {
    std::optional<client::AdminResult<T>> result;
    finish(
        (admin_.*method)(arguments..., [&](auto outcome) { result.emplace(std::move(outcome)); }));
    if (!*result) throw ToolError(explain(result->error()));
    return std::move(**result);
  }

  /// Sorted by name, as are their partitions, and without those that do not exist. No list asks for
  /// all.
  client::Admin::TopicDescriptions topics(const std::optional<std::vector<std::string>>& names);
  /// Of a topic that has to exist.
  wire::MetadataResponse::Topic topic(const std::string& name);
  /// Every partition that there is, with its leader if it has one.
  std::map<TopicPartition, BrokerId> leaders();
  /// As Admin::list_offsets finds them.
  std::map<TopicPartition, Offset> offsets(const std::vector<TopicPartition>& partitions,
                                           WallTime timestamp);
  client::Admin::Configs configs(wire::ResourceType type, const std::string& name);
  /// Empty if the controller does not answer within moments, so that a cluster in trouble can still
  /// be described.
  client::Admin::Reassignments reassignments_if_known();

  static std::string explain(const client::AdminError& error);

 private:
  void await_a_broker(const ClientSettings& settings);

  host::EventLoop loop_{{.log_level = std::nullopt}};
  client::Admin admin_;
};

/// Empty if there is no such setting.
std::string value_of(const client::Admin::Configs& configs, std::string_view name);

/// Each separates by commas.
std::string format_brokers(const std::vector<BrokerId>& brokers);
std::string partitions_with(const client::Admin::PartitionOutcomes& outcomes,
                            wire::ErrorCode error);
/// Throws a ToolError that names each partition with an error, if there is one.
void throw_failures(const client::Admin::PartitionOutcomes& outcomes);

}  // namespace faultline::cli
