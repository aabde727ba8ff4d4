#include "reports/history_writer.hpp"

#include <ostream>

#include "core/settings/names.hpp"
#include "reports/escape.hpp"

namespace faultline::report {
namespace {

constexpr Named<scenario::Transaction::Stage> transaction_ops[] = {
    {"txn_begin", scenario::Transaction::Stage::open},
    {"txn_ask_commit", scenario::Transaction::Stage::in_doubt},
    {"txn_committed", scenario::Transaction::Stage::committed},
    {"txn_aborted", scenario::Transaction::Stage::aborted},
};

constexpr Named<scenario::Fate> final_ops[] = {
    {"final", scenario::Fate::committed},
    {"final_aborted", scenario::Fate::aborted},
    {"final_open", scenario::Fate::open},
};

}  // namespace

void HistoryWriter::send(Duration at, scenario::RecordId id, std::string_view producer,
                         std::int64_t sequence, std::string_view topic, scenario::KeyNumber key,
                         bool tombstone) {
  begin_line("send");
  add_number("t_ms", to_millis(at));
  add_number("id", id.value);
  add_text("producer", producer);
  add_number("seq", sequence);
  add_text("topic", topic);
  if (key.valid()) {
    add_text("key", scenario::key_text(key));
  } else {
    line_ += R"(,"key":null)";
  }
  if (tombstone) line_ += R"(,"tombstone":true)";
  end_line();
}

void HistoryWriter::forward(Duration at, scenario::RecordId id, scenario::RecordId input,
                            const scenario::RecordPlace& place) {
  begin_line("forward");
  add_number("t_ms", to_millis(at));
  add_number("id", id.value);
  add_number("input", input.value);
  add_place(place);
  end_line();
}

void HistoryWriter::transaction(Duration at, std::string_view producer,
                                scenario::Transaction::Stage stage) {
  begin_line(name_in(transaction_ops, stage));
  add_number("t_ms", to_millis(at));
  add_text("producer", producer);
  end_line();
}

void HistoryWriter::ack(Duration at, scenario::RecordId id, const scenario::RecordPlace& place) {
  begin_line("ack");
  add_number("t_ms", to_millis(at));
  add_number("id", id.value);
  add_place(place);
  end_line();
}

void HistoryWriter::fail(Duration at, scenario::RecordId id, const scenario::RecordPlace& place,
                         std::string_view error) {
  begin_line("fail");
  add_number("t_ms", to_millis(at));
  add_number("id", id.value);
  add_place(place);
  add_text("error", error);
  end_line();
}

void HistoryWriter::poll(Duration at, scenario::RecordId id, std::string_view group,
                         std::string_view consumer, const scenario::RecordPlace& place) {
  begin_line("poll");
  add_number("t_ms", to_millis(at));
  add_number("id", id.value);
  add_text("group", group);
  add_text("consumer", consumer);
  add_place(place);
  end_line();
}

void HistoryWriter::commit(Duration at, std::string_view group,
                           const scenario::RecordPlace& place) {
  begin_line("commit");
  add_number("t_ms", to_millis(at));
  add_text("group", group);
  add_place(place);
  end_line();
}

void HistoryWriter::final_start(const scenario::RecordPlace& place) {
  begin_line("log_start");
  add_place(place);
  end_line();
}

void HistoryWriter::final_record(scenario::RecordId id, const scenario::RecordPlace& place,
                                 scenario::Fate fate) {
  begin_line(name_in(final_ops, fate));
  add_number("id", id.value);
  add_place(place);
  end_line();
}

void HistoryWriter::begin_line(std::string_view op) {
  line_ = R"({"op":)";
  append_json_string(line_, op);
}

void HistoryWriter::add_text(std::string_view key, std::string_view text) {
  line_.append(",\"").append(key).append("\":");
  append_json_string(line_, text);
}

void HistoryWriter::add_number(std::string_view key, std::int64_t number) {
  line_.append(",\"").append(key).append("\":");
  line_ += number < 0 ? "null" : std::to_string(number);
}

void HistoryWriter::add_place(const scenario::RecordPlace& place) {
  add_text("topic", place.topic);
  add_number("partition", place.partition);
  add_number("offset", place.offset.value);
}

void HistoryWriter::end_line() {
  line_ += "}\n";
  out_ << line_;
}

}  // namespace faultline::report
