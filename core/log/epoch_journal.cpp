#include "core/log/epoch_journal.hpp"

#include "core/wire/record_batch.hpp"

namespace faultline::log {
namespace {

using JournalEpoch = wire::BatchField<std::int32_t, 0>;
using JournalStart = wire::BatchField<std::int64_t, JournalEpoch::end>;
/// Covers the two before it.
using JournalCrc = wire::BatchField<std::uint32_t, JournalStart::end>;

}  // namespace

Bytes EpochJournal::entry(LeaderEpoch epoch, Offset start) {
  ByteWriter out;
  std::uint8_t* const entry = out.grow(JournalCrc::end);
  JournalEpoch::store(entry, epoch.value);
  JournalStart::store(entry, start.value);
  JournalCrc::store(entry, wire::crc32c({entry, JournalStart::end}));
  return out.finish();
}

EpochJournal EpochJournal::parse(ByteView file) {
  EpochJournal journal;
  for (; file.size() >= JournalCrc::end; file = file.subspan(JournalCrc::end)) {
    if (JournalCrc::load(file.data()) != wire::crc32c(file.first(JournalStart::end))) break;
    const Offset start(JournalStart::load(file.data()));
    journal.epochs.drop_from(start);
    journal.epochs.assign(LeaderEpoch(JournalEpoch::load(file.data())), start);
    journal.sound_bytes += JournalCrc::end;
  }
  return journal;
}

}  // namespace faultline::log
