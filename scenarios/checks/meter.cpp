#include "scenarios/checks/meter.hpp"

#include <algorithm>

#include "scenarios/checks/spectator.hpp"

namespace faultline::scenario {

Meter::Meter(const Evidence& evidence) : evidence_(evidence) {
  total_.figures.throughput.period = evidence.scenario.duration;
  total_.lags.resize(evidence.scenario.groups.size());
  grow();
}

void Meter::grow() {
  const Catalog& catalog = evidence_.catalog;
  outages_.resize(catalog.partition_count());
  acknowledged_ends_.resize(catalog.partition_count());
  unrouted_outages_.resize(catalog.topics().size());
  lags_.resize(catalog.subscriptions().size());
  Gauges blank{.lags = std::vector<std::int64_t>(total_.lags.size())};
  blank.figures.throughput.period = evidence_.scenario.duration;
  topics_.resize(catalog.topics().size(), blank);
}

void Meter::duration_changed() {
  for (Gauges& topic : topics_) topic.figures.throughput.period = evidence_.scenario.duration;
  total_.figures.throughput.period = evidence_.scenario.duration;
}

void Meter::sent(TopicIndex topic) {
  update(topic, [](Gauges& gauges) { ++gauges.figures.records.sent; });
}

void Meter::acknowledged(RecordId id) {
  const SentRecord& record = evidence_.ledger.record(id);
  const ProducerEntry& producer = evidence_.ledger.producer_of(id);
  const auto partition = evidence_.catalog.find(producer.topic, record.partition);
  const Duration now = record.answered;

  const Period latency{record.due, now};
  if (latency.length() > total_.ack_latency.max()) worst_.ack_latency = {latency, partition};
  const std::int64_t bytes = record.size;
  phases_.acknowledged(latency, bytes);
  update(producer.topic, [&](Gauges& gauges) {
    ++gauges.figures.records.acked;
    gauges.ack_latency.add(latency.length());
    if (now > gauges.figures.throughput.period) return;
    ++gauges.figures.throughput.records;
    gauges.figures.throughput.bytes += bytes;
  });
  if (!partition) return;

  unrouted_outages_[producer.topic].mark_acknowledgement(now);
  outages_[*partition].acknowledged({record.sent, now});
  note_outage(producer.topic, partition, outages_[*partition].longest());

  auto& [end, reached_at] = acknowledged_ends_[*partition];
  // A record that was sent later and lies lower shows that those above it are lost.
  if (!record.offset.valid() || record.offset >= end || record.sent > reached_at) {
    end = (record.offset.valid() ? record.offset : end) + 1;
    reached_at = now;
  }
  for (const SubscriptionIndex reader : evidence_.catalog.readers(*partition)) {
    progressed(reader, now);
  }
}

void Meter::failed(RecordId id, std::string_view error) {
  const SentRecord& record = evidence_.ledger.record(id);
  const TopicIndex topic = evidence_.ledger.producer_of(id).topic;
  if (total_.figures.records.failed == 0) {
    worst_.first_failure = {{record.sent, record.answered},
                            evidence_.catalog.find(topic, record.partition)};
    worst_.first_error = error;
  }
  update(topic, [](Gauges& gauges) { ++gauges.figures.records.failed; });
  phases_.failed({record.due, record.answered});
  gave_up(record, topic, record.answered);
}

void Meter::gave_up(const SentRecord& record, TopicIndex topic, Duration now) {
  const auto partition = evidence_.catalog.find(topic, record.partition);
  Outages& outages = partition ? outages_[*partition] : unrouted_outages_[topic];
  outages.gave_up({record.sent, now});
  note_outage(topic, partition, outages.longest());
}

void Meter::note_outage(TopicIndex topic, std::optional<PartitionIndex> partition, Period outage) {
  if (outage.length() > total_.figures.unavailable) worst_.outage = {outage, partition};
  update(topic, [&](Gauges& gauges) {
    gauges.figures.unavailable = std::max(gauges.figures.unavailable, outage.length());
  });
}

void Meter::delivered(PartitionIndex partition, RecordId id, bool first_time, Duration now) {
  const TopicIndex topic = evidence_.catalog.topic_of(partition);
  if (!first_time) {
    update(topic, [](Gauges& gauges) { ++gauges.figures.records.redelivered; });
    return;
  }
  const Period latency{evidence_.ledger.origin_of(id), now};
  if (latency.length() > total_.end_to_end.max()) worst_.end_to_end = {latency, partition};
  phases_.delivered(latency);
  update(topic, [&](Gauges& gauges) {
    ++gauges.figures.records.consumed;
    gauges.end_to_end.add(latency.length());
  });
}

void Meter::progressed(SubscriptionIndex subscription, Duration now) {
  const auto [group, partition] = evidence_.subscription(subscription);
  const GroupSpec& spec = evidence_.scenario.groups[group];
  const Progress& progress = evidence_.ledger.progress[subscription];
  // A group that has not started, or that will begin at the end of the log, is not behind.
  const bool wants_all = spec.settings.auto_offset_reset == AutoOffsetReset::earliest;
  if (now < spec.start || (!wants_all && !progress.first_position.valid())) return;

  const auto lag =
      std::max<std::int64_t>(0, acknowledged_ends_[partition].offset - progress.frontier);
  const std::int64_t growth = lag - std::exchange(lags_[subscription], lag);
  if (total_.lags[group] + growth > total_.figures.max_lag_records) {
    worst_.lag = {{progress.advanced_at, now}, partition};
  }
  update(evidence_.catalog.topic_of(partition), [growth, index = group](Gauges& gauges) {
    gauges.lags[index] += growth;
    gauges.figures.max_lag_records = std::max(gauges.figures.max_lag_records, gauges.lags[index]);
  });
  if (evidence_.spectator) evidence_.spectator->lags(group, total_.lags[group]);
}

void Meter::lost(TopicIndex topic) {
  update(topic, [](Gauges& gauges) { ++gauges.figures.records.lost; });
}

void Meter::duplicated(TopicIndex topic) {
  update(topic, [](Gauges& gauges) { ++gauges.figures.records.duplicated; });
}

void Meter::finish() {
  const Duration now = evidence_.now();
  for (const SentRecord& record : evidence_.ledger.records) {
    const ProducerEntry& producer = evidence_.ledger.producers[record.producer.value];
    if (record.outcome == Outcome::open && producer.alive) gave_up(record, producer.topic, now);
  }
}

Figures Meter::Gauges::summary() const {
  Figures complete = figures;
  complete.ack_latency = ack_latency.summary();
  complete.end_to_end = end_to_end.summary();
  return complete;
}

}  // namespace faultline::scenario
