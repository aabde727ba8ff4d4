#pragma once

#include "core/monitoring/exposition.hpp"
#include "core/runtime/events.hpp"

namespace faultline::monitoring {

/// A ZooKeeper server's metrics, all from its events.
class ZooKeeperMetrics final : public Observer {
 public:
  void observe(const Event& event) override;
  void write(Exposition& out) const;

 private:
  std::int64_t zxid_ = 0;
  std::int64_t commits_ = 0;
  std::int64_t sessions_opened_ = 0;
  std::int64_t sessions_closed_ = 0;
  std::int64_t elections_won_ = 0;
};

}  // namespace faultline::monitoring
