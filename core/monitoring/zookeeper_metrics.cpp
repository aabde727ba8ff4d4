#include "core/monitoring/zookeeper_metrics.hpp"

namespace faultline::monitoring {

void ZooKeeperMetrics::observe(const Event& event) {
  event.match([this](const event::ZooKeeperRestored& restored) { zxid_ = restored.zxid; },
              [this](const event::ZooKeeperCommitted& committed) {
                zxid_ = committed.zxid;
                ++commits_;
              },
              [this](const event::ZooKeeperSessionChanged& change) {
                ++(change.open ? sessions_opened_ : sessions_closed_);
              },
              [this](const event::ZooKeeperLeaderElected&) { ++elections_won_; });
}

void ZooKeeperMetrics::write(Exposition& out) const {
  out.single("zookeeper_zxid", "The last transaction applied", zxid_);
  out.single("zookeeper_commits_total", "Transactions applied", commits_);
  out.single("zookeeper_sessions_opened_total", "Sessions opened", sessions_opened_);
  out.single("zookeeper_sessions_closed_total", "Sessions closed or expired", sessions_closed_);
  out.single("zookeeper_elections_won_total", "Times that this server became leader",
             elections_won_);
}

}  // namespace faultline::monitoring
