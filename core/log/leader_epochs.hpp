#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/runtime/ids.hpp"

namespace faultline::log {

struct EpochEnd {
  LeaderEpoch epoch;
  Offset end;

  friend bool operator==(const EpochEnd&, const EpochEnd&) = default;
};

/// Where each leader epoch starts in one log (KIP-101). Epochs and starts both rise.
class LeaderEpochs {
 public:
  /// `offset` is the log's end. Entries that the new one contradicts are dropped, which takes care
  /// of epochs that got no records.
  void assign(LeaderEpoch epoch, Offset offset);
  /// Forgets the epochs that start at `offset` or later.
  void drop_from(Offset offset);
  /// Forgets all that lies below `offset`.
  void drop_below(Offset offset);

  /// These three are invalid where nothing is known.
  LeaderEpoch latest() const { return entries_.empty() ? LeaderEpoch() : entries_.back().epoch; }
  Offset first_start() const { return entries_.empty() ? Offset() : entries_.front().start; }
  LeaderEpoch epoch_at(Offset offset) const;

  /// See Log::end_of_epoch.
  EpochEnd end_of(LeaderEpoch epoch, Offset log_end) const;

  /// As leader-epoch-checkpoint holds them.
  std::string format() const;
  static std::optional<LeaderEpochs> parse(std::string_view text);

 private:
  struct Entry {
    LeaderEpoch epoch;
    Offset start;
  };

  std::vector<Entry> entries_;
};

}  // namespace faultline::log
