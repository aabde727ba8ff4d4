#include "scenarios/checks/checks.hpp"

namespace faultline::scenario {
namespace {

using Stage = Transaction::Stage;

class Transactions final : public Check {
 public:
  Transactions(const Evidence& evidence, const Hindsight& hindsight, Findings& findings)
      : evidence_(evidence), hindsight_(hindsight), findings_(findings) {}

  void polled(const Cursor& cursor, const RecordContent& record) override {
    if (!ledger_.knows(record.id) || !evidence_.group_of(cursor.subscription).reads_committed()) {
      return;
    }
    const TransactionId id = ledger_.record(record.id).transaction;
    if (!id.valid()) return;
    const Read read{{cursor.partition, cursor.offset, record.id}, cursor.consumer, evidence_.now()};
    const Stage stage = ledger_.transaction(id).stage;
    if (stage == Stage::committed) return;
    if (stage == Stage::in_doubt) {
      reads_in_doubt_.try_emplace(id, read);
    } else {
      reads_too_soon_.try_emplace(id, read, stage);
    }
  }

  /// Reads are reported only now, when it is known what the contract makes of the whole run.
  void finish() override {
    for (const auto& [id, read] : reads_too_soon_) report_read(id, read.first, read.second);
    for (const auto& [id, read] : reads_in_doubt_) {
      if (!hindsight_.possibly_committed(read.sighting.record))
        report_read(id, read, Stage::aborted);
    }
    for (TransactionId id(0); id.value < std::ssize(ledger_.transactions); id = id.next())
      judge(id);
  }

 private:
  struct Read {
    Sighting sighting;
    ConsumerLife consumer;
    Duration at{};
  };

  void judge(TransactionId id) {
    const Transaction& transaction = ledger_.transaction(id);
    const auto& [committed, aborted] = hindsight_.remains_of(id);
    if (committed && !transaction.may_commit()) {
      report(id, *committed, "abort undone",
             fmt::format(
                 "the record at {} counts as committed, though {} {}", place(*committed), title(id),
                 transaction.stage == Stage::aborted ? "was aborted" : "never asked to commit"));
    } else if (committed && aborted) {
      report(id, *aborted, "torn",
             fmt::format("{} is committed at {}, and aborted at {}", title(id), place(*committed),
                         place(*aborted)));
    } else if (aborted && transaction.stage == Stage::committed) {
      report(id, *aborted, "commit undone",
             fmt::format("the record at {} counts as aborted, though {} was committed",
                         place(*aborted), title(id)));
    } else if (committed && transaction.has_failed_record) {
      report(id, *committed, "torn",
             fmt::format("{} is committed at {}, though one of its records failed", title(id),
                         place(*committed)));
    }
  }

  void report_read(TransactionId id, const Read& read, Stage stage) {
    const bool aborted = stage == Stage::aborted;
    const std::string& reader = ledger_.consumer(read.consumer).name;
    report(id, read.sighting, aborted ? "aborted read" : "premature read",
           fmt::format("{} read {} at read_committed, though {} {}", reader, place(read.sighting),
                       title(id), aborted ? "was aborted" : "had not asked to commit"),
           StoryLine{read.at, reader + " reads the record"});
  }

  void report(TransactionId id, const Sighting& sighting, std::string_view clause,
              std::string message, const std::optional<StoryLine>& last = {}) {
    const Transaction& transaction = ledger_.transaction(id);
    const ProducerEntry& producer = ledger_.producers[transaction.producer.value];
    Finding finding{.check = CheckName::transactions,
                    .clause = clause,
                    .message = std::move(message),
                    .partition = evidence_.catalog.name(sighting.partition),
                    .excuse = evidence_.contract.on_transactions(*producer.spec, transaction.began),
                    .at = last ? last->at : ledger_.record(sighting.record).sent,
                    .role = Role::consequence,
                    .moments = {{transaction.began, producer.name + " begins the transaction"}}};
    if (transaction.stage != Stage::open) {
      finding.moments.push_back({transaction.changed, producer.name + news_of(transaction.stage)});
    }
    if (last) {
      finding.moments.insert(
          std::ranges::upper_bound(finding.moments, last->at, {}, &StoryLine::at), *last);
    }
    findings_.report(std::move(finding));
  }

  static const char* news_of(Stage stage) {
    if (stage == Stage::in_doubt) return " asks to commit it";
    return stage == Stage::committed ? " hears that it is committed" : " hears that it is aborted";
  }

  std::string title(TransactionId id) const {
    return fmt::format("transaction {} of {}", id,
                       ledger_.producers[ledger_.transaction(id).producer.value].name);
  }

  std::string place(const Sighting& sighting) const {
    return fmt::format("offset {} of {}", sighting.offset,
                       evidence_.catalog.name(sighting.partition));
  }

  const Evidence& evidence_;
  const Ledger& ledger_ = evidence_.ledger;
  const Hindsight& hindsight_;
  Findings& findings_;
  /// The first of each transaction, with the stage that it was in.
  std::map<TransactionId, std::pair<Read, Stage>> reads_too_soon_;
  std::map<TransactionId, Read> reads_in_doubt_;
};

}  // namespace

std::unique_ptr<Check> check_transactions(const Evidence& evidence, const Hindsight& hindsight,
                                          Findings& findings) {
  return std::make_unique<Transactions>(evidence, hindsight, findings);
}

}  // namespace faultline::scenario
