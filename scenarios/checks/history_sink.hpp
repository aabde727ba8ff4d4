#pragma once

#include <cstdint>
#include <string_view>

#include "scenarios/checks/ledger.hpp"

namespace faultline::scenario {

/// Where a record lies. A `partition` of -1 and an invalid `offset` mean not known.
struct RecordPlace {
  std::string_view topic;
  std::int32_t partition = -1;
  Offset offset;
};

/// Takes the clients' history and the final log as they happen, with names in place of handles,
/// for a checker outside Faultline. Times count from time 0.
class HistorySink {
 public:
  virtual ~HistorySink() = default;

  virtual void send(Duration at, RecordId id, std::string_view producer, std::int64_t sequence,
                    std::string_view topic, KeyNumber key, bool tombstone) = 0;
  /// Follows the send of `id`, which a pipeline made of the record `input`.
  virtual void forward(Duration at, RecordId id, RecordId input, const RecordPlace& place) = 0;
  /// What a producer sends from `open` to the end belongs to the transaction.
  virtual void transaction(Duration at, std::string_view producer, Transaction::Stage stage) = 0;
  virtual void ack(Duration at, RecordId id, const RecordPlace& place) = 0;
  virtual void fail(Duration at, RecordId id, const RecordPlace& place, std::string_view error) = 0;
  virtual void poll(Duration at, RecordId id, std::string_view group, std::string_view consumer,
                    const RecordPlace& place) = 0;
  /// An acknowledged commit.
  virtual void commit(Duration at, std::string_view group, const RecordPlace& place) = 0;
  /// Retention has taken the records below this place from the final log.
  virtual void final_start(const RecordPlace& place) = 0;
  virtual void final_record(RecordId id, const RecordPlace& place, Fate fate) = 0;
};

}  // namespace faultline::scenario
