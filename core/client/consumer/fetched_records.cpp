#include "core/client/consumer/fetched_records.hpp"

#include <algorithm>
#include <tuple>

#include "core/wire/marker.hpp"

namespace faultline::client {

void PollBuffer::clear() {
  answer_.clear();
  shares_.clear();
  records_.clear();
  readers_.clear();
}

void PollBuffer::end_partition(const TopicPartition& partition) {
  const std::size_t begin = shares_.empty() ? 0 : shares_.back().end;
  if (begin < size()) shares_.push_back({partition, begin, size()});
}

ConsumerRecords PollBuffer::finish() {
  for (const auto& [partition, begin, end] : shares_) {
    answer_.push_back({partition, std::span(records_).subspan(begin, end - begin)});
  }
  return answer_;
}

AbortFilter::AbortFilter(std::vector<Aborted> aborted) : ahead_(std::move(aborted)) {
  std::ranges::sort(ahead_, [](const Aborted& a, const Aborted& b) {
    return std::tie(b.first_offset, b.producer_id) < std::tie(a.first_offset, a.producer_id);
  });
}

bool AbortFilter::hides(const wire::RecordBatch& batch) {
  for (; !ahead_.empty() && ahead_.back().first_offset <= batch.last_offset(); ahead_.pop_back()) {
    within_.push_back(ahead_.back().producer_id);
  }
  if (within_.empty() || !batch.transactional()) return false;
  const ProducerId producer = batch.producer().id;
  if (!batch.control()) return std::ranges::find(within_, producer) != within_.end();
  const auto marker = wire::parse_marker(batch);
  if (marker && !marker->committed) std::erase(within_, producer);
  return false;
}

FetchedRecords::FetchedRecords(wire::FetchResponse::Partition& answer,
                               const ConsumerSettings& settings)
    : batches_(std::move(answer.records)), check_crcs_(settings.check_crcs) {
  if (settings.isolation_level == IsolationLevel::read_committed && answer.aborted_transactions) {
    aborts_ = AbortFilter(std::move(*answer.aborted_transactions));
  }
}

FetchedRecords::Rest FetchedRecords::read(Position& position, PollBuffer& out, std::size_t limit,
                                          Runtime& runtime) {
  while (true) {
    if (!reader_) {
      batch_ = batches_.next();
      // A broker may cut off the last batch, but never the first.
      if (!batch_) return batches_.malformed() || !had_batch_ ? Rest::corrupt : Rest::none;
      if (check_crcs_ && !batch_->crc_matches()) return Rest::corrupt;
      had_batch_ = true;
      if (aborts_.hides(*batch_) || batch_->control() || batch_->record_count() == 0) {
        pass_batch(position);
        continue;
      }
      next_ = reader_.emplace(*batch_).next();
    }
    if (const Rest rest = read_batch(position, out, limit); rest != Rest::none) return rest;
    reader_->charge(runtime);
    reader_.reset();
  }
}

FetchedRecords::Rest FetchedRecords::read_batch(Position& position, PollBuffer& out,
                                                std::size_t limit) {
  out.pin(*reader_);
  for (; next_; next_ = reader_->next()) {
    if (next_->offset < position.offset) continue;
    if (out.size() >= limit) return Rest::more;
    out.add(*next_);
    position = {next_->offset + 1, batch_->leader_epoch()};
    passed_ = false;
  }
  if (!reader_->ok()) return Rest::corrupt;
  pass_batch(position);
  return Rest::none;
}

void FetchedRecords::pass_batch(Position& position) {
  if (batch_->end_offset() <= position.offset) return;
  position = {batch_->end_offset(), batch_->leader_epoch()};
  passed_ = true;
}

}  // namespace faultline::client
