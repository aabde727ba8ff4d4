#include "core/replication/fetch_session.hpp"

#include <boost/container/small_vector.hpp>

#include <algorithm>

#include "core/replication/replicas.hpp"

namespace faultline::replication {
namespace {

using Answer = wire::FetchResponse::Partition;

/// A session can grow with each request. One that passes this has to start over with a full fetch.
constexpr std::size_t max_session_partitions = 200'000;

bool has_records(const log::Range& range) { return range.from < range.limit; }

Answer answer_from(Replica& replica) {
  return {.high_watermark = replica.high_watermark(),
          .last_stable_offset = replica.last_stable_offset(),
          .log_start_offset = replica.log().start_offset()};
}

/// Why the leader cannot go on from where the fetcher stands, if it cannot.
std::optional<Answer> check_position(Runtime& runtime, Replica& replica,
                                     const wire::FetchRequest::Partition& wanted) {
  const log::Log& log = replica.log();
  Answer out_of_range{.error_code = wire::ErrorCode::offset_out_of_range,
                      .log_start_offset = log.start_offset()};
  if (wanted.fetch_offset < log.start_offset()) return out_of_range;
  if (wanted.last_fetched_epoch.valid()) {
    const auto [epoch, end] = log.end_of_epoch(wanted.last_fetched_epoch);
    if (!epoch.valid()) return out_of_range;
    // Retention has taken that epoch, so nothing that the fetcher holds can be vouched for.
    const bool forgotten = log.start_offset() > Offset(0) &&
                           wanted.last_fetched_epoch < log.epoch_at(log.start_offset());
    if (forgotten) {
      runtime.probe("replication.fetcher-holds-a-forgotten-epoch");
      return out_of_range;
    }
    const bool never_had =
        epoch < wanted.last_fetched_epoch && !runtime.has(Defect::single_epoch_truncation);
    if (never_had || end < wanted.fetch_offset) {
      Answer diverged = answer_from(replica);
      diverged.diverging_epoch = {epoch, end};
      return diverged;
    }
  }
  if (wanted.fetch_offset > log.end_offset()) return out_of_range;
  return std::nullopt;
}

/// The same for a consumer at a follower (KIP-392). It may wait there for the watermark to reach
/// records that the follower has.
std::optional<Answer> check_position_at_follower(Replica& replica, Offset offset) {
  if (offset >= replica.log().start_offset() && offset <= replica.log().end_offset()) {
    return std::nullopt;
  }
  const Offset committed = replica.leaders_high_watermark();
  const bool on_its_way =
      offset > replica.log().end_offset() && (offset <= committed || !committed.valid());
  Answer refusal = answer_from(replica);
  refusal.error_code =
      on_its_way ? wire::ErrorCode::offset_not_available : wire::ErrorCode::offset_out_of_range;
  return refusal;
}

/// Fills in the records of `answer`, and what a reader at `isolation` needs to sift them.
wire::ErrorCode read_into(Answer& answer, log::Log& log, const log::Range& range,
                          IsolationLevel isolation) {
  if (isolation != IsolationLevel::read_committed) {
    auto records = log.share(range);
    if (!records) return records.error();
    answer.records = std::move(*records);
    return wire::ErrorCode::none;
  }
  auto found = log.share_committed(range);
  if (!found) return found.error();
  answer.records = std::move(found->records);
  answer.aborted_transactions.emplace();
  for (const log::AbortedTransaction& aborted : found->aborted) {
    answer.aborted_transactions->push_back({aborted.producer, aborted.first});
  }
  return wire::ErrorCode::none;
}

}  // namespace

FetchSession::FetchSession(Runtime& runtime, Replicas& replicas, std::int32_t max_bytes)
    : runtime_(runtime),
      replicas_(replicas),
      broker_max_bytes_(max_bytes),
      max_wait_(runtime.clock(), [this] { answer(); }) {}

void FetchSession::serve(const wire::FetchRequest& request, Source source,
                         Callback<wire::FetchResponse> reply) {
  if (const auto error = open_or_continue(request); error != wire::ErrorCode::none) {
    return reply({.error_code = error});
  }
  source_ = follower_.valid() ? Source::leader : source;
  if (source_ == Source::nearest) rack_ = request.rack_id;
  isolation_ = follower_.valid() ? IsolationLevel::read_uncommitted : request.isolation_level;
  forget(request.forgotten_topics_data);
  for (const auto& [topic, partitions] : request.topics) {
    TopicPartition name{topic};
    for (const auto& wanted : partitions) {
      name.partition = wanted.partition;
      auto& [key, entry] = *entries_.try_emplace(name, *this).first;
      entry.name = &key;
      if (wanted.current_leader_epoch != entry.wanted.current_leader_epoch) {
        entry.told_high_watermark = Offset();
      }
      entry.wanted = wanted;
      add_news(entry);
      check(entry);
    }
    runtime_.charge(Work::partition, partitions.size());
  }
  reply_ = std::move(reply);
  min_bytes_ = std::max(request.min_bytes, 0);
  max_bytes_ = std::clamp(request.max_bytes, 0, broker_max_bytes_);
  if (request.max_wait_ms <= 0ms || worth_answering()) return answer();
  max_wait_.start(request.max_wait_ms);
  if (std::ranges::any_of(news_, [this](const Entry* entry) { return held_back(*entry); })) {
    runtime_.probe("replication.leader-throttle-holds-back");
    max_wait_.expire_by(replicas_.context().leader_throttle.opens_at());
  }
}

wire::ErrorCode FetchSession::open_or_continue(const wire::FetchRequest& request) {
  incremental_ = request.session_epoch > wire::initial_fetch_session_epoch;
  if (incremental_) {
    if (id_ == wire::no_fetch_session || request.session_id != id_ ||
        entries_.size() > max_session_partitions) {
      return wire::ErrorCode::fetch_session_id_not_found;
    }
    if (request.session_epoch != next_epoch_) return wire::ErrorCode::invalid_fetch_session_epoch;
  } else {
    news_.clear();
    entries_.clear();
    const bool wants_session = request.session_epoch == wire::initial_fetch_session_epoch;
    id_ = wants_session ? static_cast<std::int32_t>(1 + runtime_.random().below(INT32_MAX))
                        : wire::no_fetch_session;
    follower_ = request.replica_id;
    follower_epoch_ = request.replica_epoch.value_or(BrokerEpoch());
  }
  next_epoch_ = wire::next_fetch_session_epoch(request.session_epoch);
  return wire::ErrorCode::none;
}

void FetchSession::forget(const std::vector<wire::FetchRequest::ForgottenTopic>& topics) {
  std::vector<decltype(entries_)::node_type> forgotten;
  for (const auto& [topic, partitions] : topics) {
    for (const std::int32_t partition : partitions) {
      auto node = entries_.extract({topic, partition});
      if (!node) continue;
      node.mapped().has_news = false;
      forgotten.push_back(std::move(node));
    }
  }
  if (!forgotten.empty()) std::erase_if(news_, [](const Entry* entry) { return !entry->has_news; });
}

void FetchSession::check(Entry& entry) {
  if (runtime_.has(Defect::unfenced_fetch) && follower_.valid()) drop_other_epochs(entry);
  const auto replica = replica_for(entry);
  entry.unlink();
  entry.replica = nullptr;
  if (!replica) {
    entry.refusal = {.error_code = replica.error()};
  } else if (auto refusal = turn_away(**replica, entry)) {
    entry.refusal = std::move(*refusal);
  } else {
    entry.replica = *replica;
    entry.replica->watch(entry);
    if (follower_.valid())
      entry.replica->on_follower_fetch(follower_, follower_epoch_, entry.wanted);
  }
}

Result<Replica*, wire::ErrorCode> FetchSession::replica_for(const Entry& entry) {
  const LeaderEpoch epoch = entry.wanted.current_leader_epoch;
  const Result<Replica*, wire::ErrorCode> replica =
      entry.replica != nullptr ? entry.replica : replicas_.find(*entry.name);
  if (!replica) return replica;
  const wire::ErrorCode error = source_ == Source::leader ? (*replica)->check_leader(epoch)
                                                          : (*replica)->check_in_sync(epoch);
  if (error != wire::ErrorCode::none) return error;
  return replica;
}

std::optional<Answer> FetchSession::turn_away(Replica& replica, const Entry& entry) {
  const Offset offset = entry.wanted.fetch_offset;
  if (!replica.leads()) {
    if (runtime_.perturbed("broker.follower-turns-a-consumer-away")) {
      return Answer{.error_code = wire::ErrorCode::offset_not_available};
    }
    auto refusal = check_position_at_follower(replica, offset);
    if (refusal) runtime_.probe("replication.consumer-outside-a-followers-log");
    return refusal;
  }
  auto refusal = check_position(runtime_, replica, entry.wanted);
  if (refusal || source_ == Source::leader) return refusal;
  const BrokerId nearer = replica.replica_near(rack_, offset);
  if (!nearer.valid() || runtime_.perturbed("broker.leader-keeps-a-consumer")) return std::nullopt;
  runtime_.probe("replication.consumer-sent-to-a-follower");
  Answer redirection = answer_from(replica);
  redirection.preferred_read_replica = nearer;
  return redirection;
}

void FetchSession::drop_other_epochs(Entry& entry) {
  const auto replica = replicas_.find(*entry.name);
  if (!replica || (*replica)->leader_epoch() == entry.wanted.current_leader_epoch) return;
  entry.wanted.current_leader_epoch = entry.wanted.last_fetched_epoch = LeaderEpoch();
}

void FetchSession::add_news(Entry& entry) {
  if (!std::exchange(entry.has_news, true)) news_.push_back(&entry);
}

void FetchSession::Entry::on_change(Change change) {
  const bool for_follower = session.follower_.valid();
  if (change == Change::appended && !for_follower) return;
  if (change == Change::role) replica = nullptr;
  session.add_news(*this);
  // A follower hears of a new watermark with its next answer, unless consumers wait for it there.
  if (change == Change::committed && for_follower && !session.follower_needs_word(*this)) return;
  if (!session.reply_.pending() || session.wake_.pending()) return;
  session.wake_ = session.runtime_.clock().soon([&owner = session] {
    if (owner.reply_.pending() && owner.worth_answering()) owner.answer();
  });
}

log::Range FetchSession::range_of(const Entry& entry) const {
  Replica& replica = *entry.replica;
  const auto max_bytes = static_cast<std::size_t>(std::max(entry.wanted.partition_max_bytes, 0));
  const Offset from = entry.wanted.fetch_offset;
  if (!follower_.valid()) return {from, replica.readable_end(isolation_), max_bytes};
  // A follower that its throttle has paused only gives its position.
  return {from, max_bytes == 0 ? from : replica.log().end_offset(), max_bytes};
}

bool FetchSession::throttled(const Entry& entry) const {
  return follower_.valid() && entry.replica != nullptr && entry.replica->throttles(follower_);
}

bool FetchSession::held_back(const Entry& entry) const {
  return throttled(entry) && has_records(range_of(entry)) &&
         runtime_.clock().now() < replicas_.context().leader_throttle.opens_at();
}

/// Whether someone waits for the follower to hear of this: a consumer there, or DeleteRecords here.
bool FetchSession::follower_needs_word(const Entry& entry) const {
  const Offset start = entry.replica->log().start_offset();
  if (entry.wanted.log_start_offset < start && entry.told_log_start != start) return true;
  return entry.told_high_watermark != entry.replica->high_watermark() &&
         replicas_.context().settings.sends_consumers_to_their_rack();
}

bool FetchSession::worth_answering() {
  std::size_t bytes = 0;
  for (Entry* entry : news_) {
    if (entry->replica == nullptr) return true;
    const log::Range range = range_of(*entry);
    const log::Log& log = entry->replica->log();
    if (range.from < log.start_offset()) return true;
    if (follower_.valid() && follower_needs_word(*entry)) return true;
    if (!has_records(range) || held_back(*entry)) continue;
    if (min_bytes_ <= 1) return true;
    bytes += std::min<std::size_t>(log.bytes_between(range.from, range.limit), range.max_bytes);
  }
  return bytes >= min_bytes_ || (entries_.empty() && !incremental_);
}

void FetchSession::answer() {
  // By index: a check can commit records, and what follows from that can add news.
  for (std::size_t i = 0; i < news_.size(); ++i) {  // NOLINT(modernize-loop-convert)
    Entry& entry = *news_[i];
    const bool sound = entry.replica != nullptr &&
                       entry.wanted.fetch_offset >= entry.replica->log().start_offset();
    if (!sound) check(entry);
  }
  if (cold_read_.pending() || start_cold_read()) return;
  max_wait_.stop();

  wire::FetchResponse response{.session_id = id_};
  std::size_t bytes_read = 0;
  // Those that were served go to the back, so that a byte limit starves no partition.
  boost::container::small_vector<Entry*, 8> served;
  std::erase_if(news_, [&](Entry* entry) {
    Answer answer = read(*entry, bytes_read);
    const bool was_served = !answer.records.empty();
    if (was_served) served.push_back(entry);
    if (take_note(*entry, answer) || !incremental_) {
      wire::partitions_of(response.responses, entry->name->topic).push_back(std::move(answer));
    }
    entry->has_news = entry->replica == nullptr || has_records(range_of(*entry));
    return was_served || !entry->has_news;
  });
  news_.insert(news_.end(), served.begin(), served.end());
  reply_(std::move(response));
}

bool FetchSession::start_cold_read() {
  std::size_t bytes = 0;
  for (Entry* entry : news_) {
    if (entry->replica == nullptr) continue;
    const log::Range range = range_of(*entry);
    if (!has_records(range) || held_back(*entry)) continue;
    log::Log& log = entry->replica->log();
    // Once is enough: if the cache has no room for it, the read has to block.
    if (!log.cached(range) && !std::exchange(entry->prefetched, true)) {
      runtime_.probe("replication.fetch-waits-for-the-disk");
      cold_read_ = log.prefetch(range, [this] { answer(); });
      return true;
    }
    bytes += std::min<std::size_t>(log.bytes_between(range.from, range.limit), range.max_bytes);
    if (bytes >= max_bytes_) break;
  }
  return false;
}

Answer FetchSession::read(Entry& entry, std::size_t& bytes_read) {
  entry.prefetched = false;
  Answer answer = entry.replica == nullptr ? entry.refusal : answer_from(*entry.replica);
  answer.partition_index = entry.name->partition;
  if (entry.replica == nullptr) return answer;

  log::Range range = range_of(entry);
  range.max_bytes = std::min(range.max_bytes, max_bytes_ - std::min(bytes_read, max_bytes_));
  // The first batch goes whole whatever the limits, or a large one would stop its readers for good.
  range.at_least_one_batch = bytes_read == 0;
  if (!has_records(range) || held_back(entry)) return answer;
  Throttle& throttle = replicas_.context().leader_throttle;
  const bool is_throttled = throttled(entry);
  if (is_throttled) {
    range.max_bytes = std::min(range.max_bytes, throttle.portion());
    // A portion can be less than a batch, and a part of one would be paid for in vain.
    range.at_least_one_batch |= bytes_read < max_bytes_;
  }
  const wire::ErrorCode error = read_into(answer, entry.replica->log(), range, isolation_);
  if (error != wire::ErrorCode::none) return {answer.partition_index, error};
  bytes_read += answer.records.size();
  if (is_throttled) throttle.spend(answer.records.size(), runtime_.clock().now());
  runtime_.charge(Work::partition);
  return answer;
}

bool FetchSession::take_note(Entry& entry, const Answer& answer) {
  if (answer.diverging_epoch) {
    // The follower only truncates on this answer, so it has to be told the rest again.
    entry.told_high_watermark = entry.told_log_start = Offset();
    return true;
  }
  const bool watermark_is_new =
      std::exchange(entry.told_high_watermark, answer.high_watermark) != answer.high_watermark;
  const bool start_is_new =
      std::exchange(entry.told_log_start, answer.log_start_offset) != answer.log_start_offset;
  return watermark_is_new || start_is_new || !answer.records.empty() ||
         answer.preferred_read_replica.valid() || answer.error_code != wire::ErrorCode::none;
}

}  // namespace faultline::replication
