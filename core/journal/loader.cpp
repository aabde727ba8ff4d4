#include "core/journal/loader.hpp"

namespace faultline::journal {

using wire::ErrorCode;

Loader::Loader(Runtime& runtime, Journal& journal, std::int32_t partition, Duration delay,
               Handlers handlers)
    : runtime_(runtime),
      journal_(journal),
      partition_(partition),
      handlers_(std::move(handlers)),
      retry_(runtime, {100ms, 10s}, [this] { read(); }) {
  if (delay == Duration::zero()) {
    read();
  } else {
    read_ = runtime.clock().after(delay, [this] { read(); });
  }
}

void Loader::read() {
  read_ = journal_.read(partition_, next_, [this](Result<Journal::Chunk, ErrorCode> chunk) {
    if (chunk && chunk->empty()) return handlers_.on_end();
    const ErrorCode error = chunk ? replay(std::move(*chunk)) : chunk.error();
    if (error == ErrorCode::none) return read();
    runtime_.log(LogLevel::warning, "cannot load {}-{} at offset {}: {}", journal_.topic(),
                 partition_, next_, error);
    retry_.later();
  });
}

ErrorCode Loader::replay(Journal::Chunk chunk) {
  const Offset from = next_;
  wire::BatchSplitter batches(std::move(chunk));
  while (const auto batch = batches.next()) {
    if (!replay(*batch)) return ErrorCode::corrupt_message;
    next_ = batch->end_offset();
  }
  return next_ > from ? ErrorCode::none : ErrorCode::corrupt_message;
}

bool Loader::replay(const wire::RecordBatch& batch) {
  if (!batch.crc_matches()) return false;
  if (batch.control()) {
    // Compaction empties a marker once none of its records is left. Any that were read are void.
    const wire::Marker emptied{batch.producer().id, batch.producer().epoch, /*committed=*/false};
    const auto marker = batch.record_count() == 0 ? emptied : wire::parse_marker(batch);
    if (marker && handlers_.on_marker) handlers_.on_marker(*marker);
    return true;
  }
  wire::RecordReader records(batch);
  while (const auto record = records.next()) {
    if (handlers_.on_record(batch, *record)) continue;
    runtime_.log(LogLevel::warning, "{}-{} has a record of an unknown kind at offset {}",
                 journal_.topic(), partition_, record->offset);
  }
  records.charge(runtime_);
  return records.ok();
}

}  // namespace faultline::journal
