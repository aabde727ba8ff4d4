#include "scenarios/model/read_offer.hpp"

#include <algorithm>

#include "scenarios/model/limits.hpp"
#include "scenarios/model/units.hpp"

namespace faultline::scenario {
namespace {

constexpr double lowest_rate = 0.001;
constexpr double highest_rate = 1e8;

constexpr Named<Arrivals> arrival_names[] = {{"even", Arrivals::even},
                                             {"poisson", Arrivals::poisson}};

std::int32_t read_size(const Input& input, std::int32_t least = 0) {
  return static_cast<std::int32_t>(input.bytes(least, limits::record_bytes));
}

/// Its weight stands in place of its share.
SizeBand read_band(const Input& input) {
  if (!input.is(JsonNode::Type::object)) return {read_size(input), read_size(input)};
  input.allow_keys({"size", "min", "max", "weight"});
  SizeBand band;
  if (const auto size = input.find("size")) {
    if (input.find("min") || input.find("max")) size->refuse(R"(give this, or "min" and "max")");
    band.least = band.most = read_size(*size);
  } else {
    band.least = read_size(input.required("min"));
    band.most = read_size(input.required("max"), band.least);
  }
  if (const auto weight = input.find("weight")) band.share_so_far = weight->number(1e-9, 1e9);
  return band;
}

/// `what_else` completes the list of what would have been accepted.
double read_records_per_s(const Input& input, double least, double record_size,
                          std::string_view what_else) {
  if (input.is(JsonNode::Type::number)) return input.number(least, highest_rate);
  if (!input.is(JsonNode::Type::string) || !parse_bytes_per_second(input.text())) {
    input.expected(
        fmt::format(R"(a number of records a second, a rate such as "5MB/s"{})", what_else));
  }
  if (record_size == 0) input.refuse("a rate in bytes needs a size above 0");
  return static_cast<double>(input.bytes_per_second()) / record_size;
}

/// The rate is zero until the first change.
std::vector<RatePoint> read_rate_changes(const Input& changes, double record_size) {
  std::vector<RatePoint> points(1);
  for (const Input& change : changes.one_or_more()) {
    change.allow_keys({"at", "rate", "over"});
    const RatePoint last = points.back();
    const Duration at = change.required("at").duration();
    if (at < last.at) {
      change.required("at").expected(
          fmt::format("a time from {}, when the change before it ends", format_duration(last.at)));
    }
    const auto over = change.find("over");
    const Duration ends = at + (over ? over->duration() : Duration::zero());
    const double rate = read_records_per_s(change.required("rate"), 0, record_size, ", or 0");
    points.insert(points.end(), {{at, last.records_per_s}, {ends, rate}});
  }
  return points;
}

}  // namespace

void read_sizes(const Input& size, ProducerSpec& producer) {
  std::vector<SizeBand> bands;
  double weights = 0;
  for (const Input& item : size.one_or_more()) {
    SizeBand& band = bands.emplace_back(read_band(item));
    band.share_so_far = weights += band.share_so_far;
  }
  for (SizeBand& band : bands) band.share_so_far /= weights;
  producer.size = std::ranges::max(bands, {}, &SizeBand::most).most;
  if (std::ranges::min(bands, {}, &SizeBand::least).least < producer.size) {
    producer.sizes = std::move(bands);
  }
}

void read_rates(const Input& rate, ProducerSpec& producer) {
  if (rate.is(JsonNode::Type::list)) {
    producer.rates = read_rate_changes(rate, mean_size(producer));
    producer.records_per_s =
        std::ranges::max(producer.rates, {}, &RatePoint::records_per_s).records_per_s;
    if (*producer.records_per_s < lowest_rate) {
      rate.refuse(fmt::format("it never reaches {} records a second", lowest_rate));
    }
  } else if (rate.is(JsonNode::Type::string) && rate.text() == "max") {
    producer.records_per_s.reset();
  } else {
    producer.records_per_s = read_records_per_s(rate, lowest_rate, mean_size(producer),
                                                R"(, or "max", or a list of changes)");
  }
}

void read_arrivals(const Input& arrivals, ProducerSpec& producer) {
  producer.arrivals = arrivals.choice("kind of arrivals", arrival_names);
  if (!producer.records_per_s) arrivals.warn(R"(ignored, since the rate is "max")");
}

double mean_size(const ProducerSpec& producer) {
  if (producer.sizes.empty()) return producer.size;
  double mean = 0;
  double share_before = 0;
  for (const auto& [least, most, share_so_far] : producer.sizes) {
    mean += (share_so_far - share_before) * (least + most) / 2;
    share_before = share_so_far;
  }
  return mean;
}

}  // namespace faultline::scenario
