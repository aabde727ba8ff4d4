#include <utility>

#include "core/settings/text.hpp"
#include "core/wire/topic_name.hpp"
#include "tools/api/consumer_state.hpp"
#include "tools/api/conversions.hpp"

namespace faultline::api {
namespace {

std::vector<Partition> to_partitions(std::span<const TopicPartition> partitions) {
  std::vector<Partition> copies;
  for (const TopicPartition& partition : partitions) copies.push_back(to_partition(partition));
  return copies;
}

void need_legal_topic(const std::string& topic) {
  if (wire::is_legal_topic_name(topic)) return;
  throw std::invalid_argument(fmt::format("{}: {}", quote(topic), wire::topic_name_rule));
}

TopicPartition checked_partition(const Partition& partition) {
  need_legal_topic(partition.topic);
  if (partition.number < 0) throw std::invalid_argument("a partition cannot be negative");
  return to_core(partition);
}

client::Position checked_position(const Position& position) {
  if (position.offset < 0) throw std::invalid_argument("an offset cannot be negative");
  return {Offset(position.offset), LeaderEpoch()};
}

ConsumerError to_consumer_error(const client::ConsumerError& error) {
  using enum client::ConsumerError::Kind;
  ConsumerError told{to_error(error.code), error.message};
  if (error.partition) told.partition = to_partition(*error.partition);
  told.awaits_seek =
      error.kind == no_offset || error.kind == offset_out_of_range || error.kind == log_truncation;
  return told;
}

}  // namespace

ConsumerState::ConsumerState(Life& life, const ConsumerSettings& settings, ConsumerEvents events)
    : life_(life),
      group_(settings.group_id),
      events_(std::move(events)),
      consumer_(life.runtime(), life.setting().launch.complete(settings, life.setting().process),
                *this) {}

void ConsumerState::abandon() {
  poll_.cancel();
  calls_.cancel_all();
  take_ = nullptr;
  events_ = {};
}

std::optional<std::string> ConsumerState::work_under_way() const {
  if (answers_owed_ > 0) return "its consumer waited for a commit, or to close";
  if (closed_ || !reading_) return std::nullopt;
  if (!take_) return "its consumer was open, and not polling";
  if (rebalancing_) return "its consumer waited for a rebalance";
  return std::nullopt;
}

void ConsumerState::need_open(std::string_view call) const {
  if (closed_) throw std::logic_error(fmt::format("{} after close()", call));
}

void ConsumerState::subscribe(std::vector<std::string> topics) {
  need_open("subscribe()");
  if (topics.empty()) throw std::invalid_argument("subscribe() needs a topic");
  for (const std::string& topic : topics) need_legal_topic(topic);
  if (group_.empty()) throw std::logic_error("subscribe() needs a group.id");
  if (reading_ && topics_.empty()) throw std::logic_error("subscribe() after assign()");
  consumer_.subscribe(topics);
  topics_ = std::move(topics);
  if (!std::exchange(reading_, true)) rebalancing_ = true;
}

void ConsumerState::assign(const std::vector<Partition>& partitions) {
  need_open("assign()");
  if (!topics_.empty()) throw std::logic_error("assign() after subscribe()");
  std::set<TopicPartition> distinct;
  for (const Partition& partition : partitions) distinct.insert(checked_partition(partition));
  consumer_.assign({distinct.begin(), distinct.end()});
  reading_ = !distinct.empty();
}

void ConsumerState::poll(std::function<void(std::vector<Record>)> take) {
  need_open("poll()");
  if (!take) throw std::invalid_argument("poll() needs a callback");
  if (!reading_) throw std::logic_error("poll() before subscribe() or assign()");
  if (take_) throw std::logic_error("poll() while another poll waits");
  take_ = std::move(take);
  await_records();
}

void ConsumerState::await_records() {
  poll_ = consumer_.poll(forever, [this](const client::Consumer::PollResult& result) {
    result ? on_records(*result) : on_error(result.error());
  });
}

void ConsumerState::on_records(client::ConsumerRecords polled) {
  std::vector<Record> copies;
  for (const auto& [partition, records] : polled) {
    for (const wire::Record& record : records) copies.push_back(to_record(partition, record));
  }
  life_.enter([&] { std::exchange(take_, nullptr)(std::move(copies)); });
}

void ConsumerState::on_error(const client::ConsumerError& error) {
  if (!events_.error) return life_.exit(ExitStatus::failed, error.message);
  await_records();
  life_.entering(events_.error)(to_consumer_error(error));
}

void ConsumerState::seek(const Position& position) {
  const TopicPartition partition = to_core(position.partition);
  if (consumer_.seek(partition, checked_position(position))) return;
  throw std::logic_error(fmt::format("seek() in {}, which is not assigned", partition));
}

void ConsumerState::commit(std::vector<client::PartitionPosition> offsets, Done done) {
  if (!in_listener_) need_open("commit()");
  if (group_.empty()) throw std::logic_error("commit() needs a group.id");
  ++answers_owed_;
  calls_.keep(consumer_.commit(
      std::move(offsets), [this, answer = life_.entering(std::move(done))](wire::ErrorCode error) {
        --answers_owed_;
        answer(to_error(error));
      }));
}

void ConsumerState::close(std::function<void()> done) {
  need_open("close()");
  if (in_listener_) throw std::logic_error("close() within a rebalance listener");
  closed_ = true;
  topics_.clear();
  take_ = nullptr;
  ++answers_owed_;
  calls_.keep(consumer_.close(close_timeout, [this, answer = life_.entering(std::move(done))] {
    --answers_owed_;
    answer();
  }));
}

void ConsumerState::tell(const Listener& listener, std::span<const TopicPartition> partitions) {
  in_listener_ = true;
  life_.entering(listener)(to_partitions(partitions));
  in_listener_ = false;
}

void ConsumerState::on_assigned(std::span<const TopicPartition> added) {
  rebalancing_ = false;
  tell(events_.assigned, added);
}

void ConsumerState::on_revoked(std::span<const TopicPartition> partitions) {
  rebalancing_ = true;
  tell(events_.revoked, partitions);
}

void ConsumerState::on_lost(std::span<const TopicPartition> partitions) {
  rebalancing_ = true;
  tell(events_.lost, partitions);
}

}  // namespace faultline::api

namespace faultline {

Consumer::Consumer(Context& context, const Config& config, ConsumerEvents events)
    : state_(context.life_.add_client<api::ConsumerState>(
          api::or_refuse(parse_consumer_settings(api::to_properties(config))), std::move(events))) {
}

Consumer::~Consumer() {
  if (const auto state = state_.lock()) state->life().release(*state);
}

void Consumer::subscribe(std::vector<std::string> topics) {
  api::living(state_)->subscribe(std::move(topics));
}

void Consumer::assign(const std::vector<Partition>& partitions) {
  api::living(state_)->assign(partitions);
}

void Consumer::poll(std::function<void(std::vector<Record>)> take) {
  api::living(state_)->poll(std::move(take));
}

std::vector<Partition> Consumer::assignment() const {
  return api::to_partitions(api::living(state_)->consumer().assignment());
}

std::vector<Position> Consumer::positions() const {
  std::vector<Position> positions;
  const auto state = api::living(state_);
  for (const auto& [partition, position] : state->consumer().positions()) {
    positions.push_back({api::to_partition(partition), position.offset.value});
  }
  return positions;
}

void Consumer::seek(const Position& position) { api::living(state_)->seek(position); }

void Consumer::commit(Done done) {
  const auto state = api::living(state_);
  state->commit(state->consumer().positions(), std::move(done));
}

void Consumer::commit(const std::vector<Position>& offsets, Done done) {
  std::vector<client::PartitionPosition> positions;
  for (const Position& offset : offsets) {
    const client::Position position = api::checked_position(offset);
    positions.push_back({api::checked_partition(offset.partition), position});
  }
  api::living(state_)->commit(std::move(positions), std::move(done));
}

void Consumer::close(std::function<void()> done) { api::living(state_)->close(std::move(done)); }

}  // namespace faultline
