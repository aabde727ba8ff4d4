#include "core/client/consumer/fetched_records.hpp"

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

FetchedRecords::Rest FetchedRecords::read(Position& position, PollBuffer& out, std::size_t limit,
                                          Runtime& runtime) {
  while (true) {
    if (!reader_) {
      batch_ = batches_.next();
      // A broker may cut off the last batch, but never the first.
      if (!batch_) return batches_.malformed() || !had_batch_ ? Rest::corrupt : Rest::none;
      if (check_crcs_ && !batch_->crc_matches()) return Rest::corrupt;
      had_batch_ = true;
      next_ = reader_.emplace(*batch_).next();
    }
    if (const Rest rest = read_batch(position, out, limit); rest != Rest::none) return rest;
    reader_->charge(runtime);
    reader_.reset();
  }
}

FetchedRecords::Rest FetchedRecords::read_batch(Position& position, PollBuffer& out,
                                                std::size_t limit) {
  const LeaderEpoch epoch = batch_->leader_epoch();
  if (!batch_->control()) {
    out.pin(*reader_);
    for (; next_; next_ = reader_->next()) {
      if (next_->offset < position.offset) continue;
      if (out.size() >= limit) return Rest::more;
      out.add(*next_);
      position = {next_->offset + 1, epoch};
    }
  }
  if (!reader_->ok()) return Rest::corrupt;
  if (batch_->end_offset() > position.offset) position = {batch_->end_offset(), epoch};
  return Rest::none;
}

}  // namespace faultline::client
