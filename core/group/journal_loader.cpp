#include "core/group/journal_loader.hpp"

#include "core/wire/record_reader.hpp"

namespace faultline::group {

using wire::ErrorCode;

namespace {

void add_up(LoadedGroups& groups, JournalRecord record) {
  if (auto* offset = std::get_if<OffsetRecord>(&record)) {
    groups[offset->group].offsets.apply(offset->partition, std::move(offset->value));
  } else {
    auto& [id, stored] = std::get<GroupRecord>(record);
    groups[id].stored = std::move(stored);
  }
}

}  // namespace

JournalLoader::JournalLoader(Runtime& runtime, Journal& journal, std::int32_t partition,
                             Callback<LoadedGroups> done)
    : runtime_(runtime),
      journal_(journal),
      partition_(partition),
      done_(std::move(done)),
      retry_(runtime, {100ms, 10s}, [this] { read(); }) {
  const Duration delay = runtime.perturbing_delay("broker.group-load-is-slow");
  if (delay == Duration::zero()) {
    read();
  } else {
    read_ = runtime.clock().after(delay, [this] { read(); });
  }
}

void JournalLoader::read() {
  read_ = journal_.read(partition_, next_, [this](Result<Journal::Chunk, ErrorCode> chunk) {
    if (chunk && chunk->empty()) return done_(std::exchange(groups_, {}));
    const ErrorCode error = chunk ? replay(std::move(*chunk)) : chunk.error();
    if (error == ErrorCode::none) return read();
    runtime_.log(LogLevel::warning, "cannot load {}-{} at offset {}: {}", offsets_topic, partition_,
                 next_, error);
    retry_.later();
  });
}

ErrorCode JournalLoader::replay(Journal::Chunk chunk) {
  const Offset from = next_;
  wire::BatchSplitter batches(std::move(chunk));
  while (const auto batch = batches.next()) {
    if (!replay(*batch)) return ErrorCode::corrupt_message;
    next_ = batch->end_offset();
  }
  return next_ > from ? ErrorCode::none : ErrorCode::corrupt_message;
}

bool JournalLoader::replay(const wire::RecordBatch& batch) {
  if (!batch.crc_matches()) return false;
  if (batch.control()) return true;
  wire::RecordReader records(batch);
  while (const auto record = records.next()) {
    if (auto decoded = decode_record(record->key.value_or(ByteView()), record->value)) {
      add_up(groups_, std::move(*decoded));
    } else {
      runtime_.log(LogLevel::warning, "{}-{} has a record of an unknown kind at offset {}",
                   offsets_topic, partition_, record->offset);
    }
  }
  records.charge(runtime_);
  return records.ok();
}

}  // namespace faultline::group
