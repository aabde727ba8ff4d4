#include "core/transaction/shard.hpp"

namespace faultline::transaction {

Shard::Shard(Runtime& runtime, const BrokerSettings& settings, journal::Journal& journal,
             MarkerSender& markers, std::int32_t partition, LeaderEpoch epoch)
    : partition_(partition),
      writer_(runtime, journal, partition, settings.request_timeout),
      host_{.runtime = runtime,
            .settings = settings,
            .writer = writer_,
            .markers = markers,
            .epoch = epoch,
            .forget = [this](const std::string& id) {
              transactions_.erase(transactions_.find(id));
            }} {
  loader_.emplace(runtime, journal, partition,
                  runtime.perturbing_delay("broker.transaction-load-is-slow"),
                  journal::Loader::Handlers{
                      .on_record = [this](const wire::BatchHeader& /*batch*/,
                                          const wire::Record& record) { return replay(record); },
                      .on_end = [this] { on_loaded(); }});
}

bool Shard::replay(const wire::Record& record) {
  auto decoded = decode_record(record.key.value_or(ByteView()), record.value);
  if (!decoded) return false;
  if (decoded->value) {
    loaded_[decoded->transactional_id] = std::move(*decoded->value);
  } else {
    loaded_.erase(decoded->transactional_id);
  }
  return true;
}

void Shard::on_loaded() {
  loader_.reset();
  for (auto& [id, status] : std::exchange(loaded_, {})) {
    transactions_.try_emplace(id, host_, id, std::move(status));
  }
  host_.runtime.log(transactions_.empty() ? LogLevel::debug : LogLevel::info,
                    "loaded {} transactional ids from {}-{}", transactions_.size(),
                    transactions_topic, partition_);
}

const Transaction& Shard::transaction(const std::string& id) const {
  const auto found = transactions_.find(id);
  return found == transactions_.end() ? unused_ : found->second.transaction();
}

HostedTransaction& Shard::find_or_create(const std::string& id) {
  return transactions_.try_emplace(id, host_, id, std::nullopt).first->second;
}

void Shard::on_reelected(LeaderEpoch epoch) {
  host_.epoch = epoch;
  for (auto& [id, hosted] : transactions_) hosted.on_reelected();
}

}  // namespace faultline::transaction
