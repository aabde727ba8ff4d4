#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/journal/loader.hpp"
#include "core/transaction/hosted_transaction.hpp"

namespace faultline::transaction {

/// The transactional ids of one journal partition, for as long as this broker leads it.
class Shard {
 public:
  /// Starts to load them.
  Shard(Runtime& runtime, const BrokerSettings& settings, journal::Journal& journal,
        MarkerSender& markers, std::int32_t partition, LeaderEpoch epoch);

  bool loading() const { return loader_.has_value(); }
  LeaderEpoch epoch() const { return host_.epoch; }
  const std::map<std::string, HostedTransaction>& all() const { return transactions_; }
  /// Of an id that is not in use too.
  const Transaction& transaction(const std::string& id) const;
  /// For a call of handle(), which drops it again if it stores nothing.
  HostedTransaction& find_or_create(const std::string& id);

  /// Nobody else has written to this log meanwhile, so all is kept.
  void on_reelected(LeaderEpoch epoch);
  /// Answers all that waits. Only destruction may follow.
  void resign() { writer_.abandon(); }

 private:
  bool replay(const wire::Record& record);
  void on_loaded();

  std::int32_t partition_;
  journal::Writer writer_;
  Host host_;
  std::map<std::string, HostedTransaction> transactions_;
  Transaction unused_;
  /// While it loads: the latest record of each id.
  std::map<std::string, Status> loaded_;
  std::optional<journal::Loader> loader_;
};

}  // namespace faultline::transaction
