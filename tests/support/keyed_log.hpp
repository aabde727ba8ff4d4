#pragma once

#include <set>

#include "tests/support/log_node.hpp"

namespace faultline::log {

/// A LogNode whose records are spelled "key=value", and whose tombstones "key=".
class KeyedLog : public LogNode {
 public:
  using Records = std::vector<std::string>;

  explicit KeyedLog(const TopicSettings& topic = {}, std::uint64_t seed = 1)
      : LogNode(topic, seed) {
    configure();
  }

  void configure() { log().configure(settings.topic_defaults); }
  void restart() {
    reopen();
    configure();
  }

  wire::RecordBatch keyed_batch(const Records& records, wire::ProducerStamp producer = {},
                                CompressionType codec = CompressionType::none) {
    wire::BatchBuilder builder(codec);
    for (const std::string_view record : records) {
      const std::size_t sign = record.find('=');
      wire::NewRecord content{.timestamp = now(), .key = as_bytes(record.substr(0, sign))};
      if (!record.ends_with('=')) content.value = as_bytes(record.substr(sign + 1));
      builder.add(content);
    }
    return builder.build(producer);
  }

  wire::ErrorCode write(const wire::RecordBatch& batch, Origin origin = Origin::client) {
    return code_of(log().append_as_leader(batch.bytes(), epoch, origin));
  }
  wire::ErrorCode write(const Records& records, wire::ProducerStamp producer = {}) {
    return write(keyed_batch(records, producer));
  }
  wire::ErrorCode write(const wire::Marker& marker) {
    return code_of(log().append_marker(marker, epoch));
  }

  /// For the producer's next batch.
  wire::ProducerStamp stamp(std::int64_t id, bool transactional = true) {
    const auto* known = log().producers().find(ProducerId(id));
    if (known == nullptr) return {ProducerId(id), ProducerEpoch(0), 0, transactional};
    return {ProducerId(id), known->epoch, known->last_sequence() + 1, transactional};
  }
  wire::ErrorCode commit(std::int64_t id) { return end_transaction(id, true); }
  wire::ErrorCode abort(std::int64_t id) { return end_transaction(id, false); }
  Offset stable() { return log().last_stable_offset(log().end_offset()); }

  /// Fetches from `leader` up to `limit`, as a follower does.
  void copy(KeyedLog& leader, Offset limit, std::size_t max_bytes = 1 << 20) {
    if (log().end_offset() < leader.log().start_offset()) {
      log().restart_at(leader.log().start_offset());
    }
    flush();
    while (log().end_offset() < limit) {
      const Bytes fetched = *leader.log().read({log().end_offset(), limit, max_bytes});
      if (fetched.empty()) return;
      if (log().append_as_follower(fetched) != wire::ErrorCode::none) {
        throw std::runtime_error("the follower refused a batch");
      }
    }
  }
  void copy(KeyedLog& leader) { copy(leader, leader.log().end_offset()); }

  /// By offset. At read_committed, it picks them from each fetch as a consumer does.
  std::map<Offset, std::string> records(bool committed_only = false) {
    std::map<Offset, std::string> all;
    const Offset limit = committed_only ? stable() : log().end_offset();
    for (Offset next = log().start_offset(), last; next < limit && next != last;) {
      last = next;
      CommittedRead fetched = *log().share_committed({next, limit, 400});
      if (!committed_only) fetched.aborted.clear();
      consume(fetched, next, all);
    }
    return all;
  }
  /// Each as "offset:key=value".
  Records listing(bool committed_only = false) {
    Records lines;
    for (const auto& [offset, record] : records(committed_only)) {
      lines.push_back(fmt::format("{}:{}", offset, record));
    }
    return lines;
  }
  Records committed() { return listing(true); }

  static std::string spell(const wire::Record& record) {
    return fmt::format("{}={}", as_text(*record.key), as_text(record.value.value_or(ByteView())));
  }

  LeaderEpoch epoch{0};

 private:
  static wire::ErrorCode code_of(const Result<Appended, wire::ErrorCode>& appended) {
    return appended ? wire::ErrorCode::none : appended.error();
  }

  wire::ErrorCode end_transaction(std::int64_t id, bool committed) {
    return write(wire::Marker{ProducerId(id), stamp(id).epoch, committed, 0});
  }

  static void consume(const CommittedRead& fetched, Offset& next,
                      std::map<Offset, std::string>& all) {
    std::set<ProducerId> aborting;
    auto aborted = fetched.aborted.begin();
    wire::BatchSplitter batches(fetched.records);
    while (const auto batch = batches.next()) {
      const Offset from = std::exchange(next, batch->end_offset());
      for (; aborted != fetched.aborted.end() && aborted->first < next; ++aborted) {
        aborting.insert(aborted->producer);
      }
      const auto marker = wire::parse_marker(*batch);
      if (marker && !marker->committed) aborting.erase(marker->producer);
      if (batch->control() || aborting.contains(batch->producer().id)) continue;
      wire::RecordReader reader(*batch);
      while (const auto record = reader.next()) {
        if (record->offset >= from) all[record->offset] = spell(*record);
      }
    }
  }
};

}  // namespace faultline::log
