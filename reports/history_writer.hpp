#pragma once

#include <iosfwd>
#include <string>

#include "scenarios/checks/history_sink.hpp"

namespace faultline::report {

/// Writes one run's history as JSON Lines, a line as each thing happens. The caller flushes `out`
/// and checks it for errors.
class HistoryWriter final : public scenario::HistorySink {
 public:
  explicit HistoryWriter(std::ostream& out) : out_(out) {}

  void send(Duration at, scenario::RecordId id, std::string_view producer, std::int64_t sequence,
            std::string_view topic, scenario::KeyNumber key, bool tombstone) override;
  void forward(Duration at, scenario::RecordId id, scenario::RecordId input,
               const scenario::RecordPlace& place) override;
  void transaction(Duration at, std::string_view producer,
                   scenario::Transaction::Stage stage) override;
  void ack(Duration at, scenario::RecordId id, const scenario::RecordPlace& place) override;
  void fail(Duration at, scenario::RecordId id, const scenario::RecordPlace& place,
            std::string_view error) override;
  void poll(Duration at, scenario::RecordId id, std::string_view group, std::string_view consumer,
            const scenario::RecordPlace& place) override;
  void commit(Duration at, std::string_view group, const scenario::RecordPlace& place) override;
  void final_start(const scenario::RecordPlace& place) override;
  void final_record(scenario::RecordId id, const scenario::RecordPlace& place,
                    scenario::Fate fate) override;

 private:
  void begin_line(std::string_view op);
  void add_text(std::string_view key, std::string_view text);
  /// A negative number is one that is not known, and is written as null.
  void add_number(std::string_view key, std::int64_t number);
  void add_place(const scenario::RecordPlace& place);
  void end_line();

  std::ostream& out_;
  std::string line_;
};

}  // namespace faultline::report
