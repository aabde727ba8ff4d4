#include <cmath>

#include "scenarios/checks/checks.hpp"
#include "scenarios/checks/diagnosis.hpp"
#include "scenarios/checks/wording.hpp"

namespace faultline::scenario {
namespace {

std::string rate_text(double per_second) {
  return per_second < 1000 ? fmt::format("{:g}", std::floor(per_second * 100) / 100)
                           : with_commas(static_cast<std::int64_t>(per_second));
}

/// A missed figure is never a bug: no contract promises one.
class ExpectedFigures final : public Check {
 public:
  ExpectedFigures(const Evidence& evidence, Findings& findings, const Meter& meter)
      : evidence_(evidence), findings_(findings), meter_(meter) {}

  void observe(const Event& event) override { diagnosis_.observe(event); }

  void finish() override {
    const Figures figures = meter_.totals();
    judge_throughput(figures);
    judge_latency(figures);
    judge_availability(figures);
  }

 private:
  void judge_throughput(const Figures& figures) {
    const double rate = figures.throughput.records_per_s();
    if (expect_.min_records_per_s && rate < *expect_.min_records_per_s) {
      miss(CheckName::throughput, "min_records_per_s",
           fmt::format("{} records/s were acknowledged", rate_text(rate)),
           rate_text(*expect_.min_records_per_s), throughput_excuse(figures), worst_.ack_latency,
           "the slowest record is due", "it is acknowledged");
    }
    if (expect_.max_lag_records && figures.max_lag_records > *expect_.max_lag_records) {
      miss(CheckName::throughput, "max_lag_records",
           fmt::format("a group fell {} behind", count_of(figures.max_lag_records, "record")),
           with_commas(*expect_.max_lag_records), diagnosis_.of_lag(), worst_.lag,
           "the group's last step forward", "its lag peaks");
    }
  }

  Excuse throughput_excuse(const Figures& figures) const {
    const double offered = figures.throughput.per_second(figures.records.sent);
    const bool all_paced = std::ranges::all_of(evidence_.scenario.producers, [](const auto& spec) {
      return spec.records_per_s.has_value();
    });
    if (all_paced && figures.throughput.records_per_s() >= 0.99 * offered) {
      return {fmt::format("the producers sent only {} records/s", rate_text(offered)),
              "a higher rate or count"};
    }
    if (worst_.outage.period.length() >= std::max<Duration>(evidence_.scenario.duration / 20, 1s)) {
      return diagnosis_.of_outage(worst_.outage);
    }
    return {"the cluster did not keep up",
            "more partitions or brokers, or a higher linger.ms and batch.size"};
  }

  void judge_latency(const Figures& figures) {
    if (expect_.max_ack_p99 && figures.ack_latency.p99 > *expect_.max_ack_p99) {
      miss(CheckName::latency, "max_ack_p99",
           fmt::format("the p99 of acknowledgements is {}", duration_text(figures.ack_latency.p99)),
           duration_text(*expect_.max_ack_p99), diagnosis_.of_slow_acknowledgement(),
           worst_.ack_latency, "the slowest record is due", "it is acknowledged");
    }
    if (!expect_.max_end_to_end_p99) return;
    const std::string limit = duration_text(*expect_.max_end_to_end_p99);
    if (figures.records.consumed == 0) {
      miss(CheckName::latency, "max_end_to_end_p99", "no record was consumed", limit,
           {"no group read anything", "a group that reads the producers' topics"}, {}, {}, {});
    } else if (figures.end_to_end.p99 > *expect_.max_end_to_end_p99) {
      miss(CheckName::latency, "max_end_to_end_p99",
           fmt::format("the end-to-end p99 is {}", duration_text(figures.end_to_end.p99)), limit,
           diagnosis_.of_slow_delivery(), worst_.end_to_end, "the slowest record is due",
           "it is consumed");
    }
  }

  void judge_availability(const Figures& figures) {
    if (expect_.max_unavailable && figures.unavailable > *expect_.max_unavailable) {
      const auto partition = worst_.outage.partition;
      miss(
          CheckName::availability, "max_unavailable",
          fmt::format("{} acknowledged nothing for {}",
                      partition ? fmt::format("{}", evidence_.catalog.name(*partition)) : "a topic",
                      duration_text(figures.unavailable)),
          duration_text(*expect_.max_unavailable), diagnosis_.of_outage(worst_.outage),
          worst_.outage, "records begin to wait", "the wait ends");
    }
    if (expect_.max_failed && figures.records.failed > *expect_.max_failed) {
      miss(CheckName::availability, "max_failed",
           fmt::format("{} failed", count_of(figures.records.failed, "send")),
           with_commas(*expect_.max_failed), excuse_for_failed_sends(worst_.first_error),
           worst_.first_failure, "the first of them is sent",
           "it fails with " + worst_.first_error);
    }
  }

  /// `start` and `end` say what happens at either end of the worst moment.
  void miss(CheckName check, std::string_view figure, std::string_view measured,
            std::string_view limit, Excuse excuse, const WorstMoment& worst, std::string start,
            std::string end) {
    Finding finding{.check = check,
                    .clause = figure,
                    .message = fmt::format("{}; expect.{} is {}", measured, figure, limit),
                    .excuse = std::move(excuse),
                    .at = worst.period.from};
    if (worst.partition) finding.partition = evidence_.catalog.name(*worst.partition);
    if (worst.period.to > Duration::zero()) {
      finding.moments = {{worst.period.from, std::move(start)}, {worst.period.to, std::move(end)}};
    }
    findings_.report(std::move(finding));
  }

  const Evidence& evidence_;
  Findings& findings_;
  const Meter& meter_;
  const Expect& expect_ = evidence_.scenario.expect;
  const WorstMoments& worst_ = meter_.worst();
  Diagnosis diagnosis_{evidence_, worst_};
};

}  // namespace

std::unique_ptr<Check> check_figures(const Evidence& evidence, Findings& findings,
                                     const Meter& meter) {
  return std::make_unique<ExpectedFigures>(evidence, findings, meter);
}

}  // namespace faultline::scenario
