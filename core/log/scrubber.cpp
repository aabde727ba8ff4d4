#include "core/log/scrubber.hpp"

namespace faultline::log {
namespace {

constexpr std::size_t scrub_step_bytes = 1 << 20;
/// About 16 MiB a second, which leaves the disk to the clients.
constexpr Duration scrub_pause_per_byte = 60ns;

}  // namespace

Scrubber::Scrubber(Clock& clock, LogStore& store, Duration interval)
    : clock_(clock), store_(store), interval_(interval) {
  if (interval != forever) rest();
}

void Scrubber::rest() {
  step_ = clock_.after(interval_, [this] { begin_pass(); });
}

void Scrubber::begin_pass() {
  for (const TopicPartition& partition : store_.partitions()) {
    unread_.push_back(
        {partition, {Offset(0), store_.find(partition)->end_offset(), scrub_step_bytes}});
  }
  prefetch();
}

void Scrubber::prefetch() {
  for (; !unread_.empty(); unread_.pop_back()) {
    if (Log* log = log_to_read()) {
      step_ = log->prefetch(unread_.back().range, [this] { read(); });
      return;
    }
  }
  rest();
}

void Scrubber::read() {
  Log* log = log_to_read();
  if (log == nullptr) return prefetch();
  Range& range = unread_.back().range;
  const auto bytes = log->read(range);
  if (!bytes) return;  // the store has failed
  // A limit that a truncation has left inside a batch gives nothing.
  if (bytes->empty()) range.from = range.limit;
  wire::BatchSplitter batches(*bytes);
  while (const auto batch = batches.next()) range.from = batch->end_offset();
  step_ = clock_.after(scrub_pause_per_byte * std::ssize(bytes->view()), [this] { prefetch(); });
}

Log* Scrubber::log_to_read() {
  auto& [partition, range] = unread_.back();
  Log* log = store_.find(partition);
  if (log == nullptr) return nullptr;
  range.from = std::max(range.from, log->start_offset());
  return range.from < std::min(range.limit, log->end_offset()) ? log : nullptr;
}

}  // namespace faultline::log
