#pragma once

#include <map>

#include "core/broker/status.hpp"
#include "core/monitoring/exposition.hpp"
#include "core/runtime/events.hpp"

namespace faultline::monitoring {

/// A broker's metrics: counters from its events, and gauges from its status.
class BrokerMetrics final : public Observer {
 public:
  /// A session's events, which come from its own thread, touch nothing here.
  void observe(const Event& event) override;
  /// Forgets the traffic of topics that have no replica in `status`.
  void write(const broker::Status& status, Exposition& out);

 private:
  struct Traffic {
    std::int64_t records = 0;
    std::int64_t bytes = 0;
  };
  struct Lead {
    BrokerId leader;
    std::size_t in_sync = 0;
  };

  void on_appended(const event::Appended& batch);
  void on_partition_changed(const event::PartitionChanged& change);
  void write_traffic(const broker::Status& status, Exposition& out);

  std::map<std::string, Traffic, std::less<>> produced_;
  /// As of this broker's latest term as controller.
  std::map<TopicPartition, Lead> leads_;
  std::int64_t replicated_bytes_ = 0;
  std::int64_t truncated_records_ = 0;
  std::int64_t registrations_ = 0;
  std::int64_t rebalances_ = 0;
  std::int64_t isr_shrinks_ = 0;
  std::int64_t isr_expansions_ = 0;
  std::int64_t elections_ = 0;
  std::int64_t unclean_elections_ = 0;
};

}  // namespace faultline::monitoring
