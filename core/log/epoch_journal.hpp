#pragma once

#include "core/log/leader_epochs.hpp"
#include "core/runtime/bytes.hpp"

namespace faultline::log {

/// What a leader-epoch-journal file says. A CRC does not cover a batch's leader epoch, and the
/// checkpoint is written long after the batches. So each epoch goes into this file, with a CRC,
/// before its first batch goes into the log, and recovery can tell a new epoch from a damaged one.
struct EpochJournal {
  /// To be appended to the file: the batches from `start` on have `epoch`, whatever came before.
  static Bytes entry(LeaderEpoch epoch, Offset start);
  /// Stops at the first entry that is torn or damaged.
  static EpochJournal parse(ByteView file);

  LeaderEpochs epochs;
  std::size_t sound_bytes = 0;
};

}  // namespace faultline::log
