#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "scenarios/checks/histogram.hpp"
#include "scenarios/checks/lineage.hpp"
#include "scenarios/workload/record_content.hpp"

namespace faultline::scenario {
namespace {

RC_GTEST_PROP(Histogram, APercentileIsNeverLowAndUnderOnePercentHigh, ()) {
  auto values = *rc::gen::nonEmpty(rc::gen::container<std::vector<std::int64_t>>(
      rc::gen::inRange<std::int64_t>(0, std::int64_t{1} << *rc::gen::inRange(1, 45))));
  const auto percent = *rc::gen::inRange<std::uint64_t>(1, 101);
  Histogram histogram;
  for (const std::int64_t value : values) histogram.add(Duration(value));

  std::ranges::sort(values);
  const std::int64_t exact = values[(values.size() * percent + 99) / 100 - 1];
  const std::int64_t found = histogram.percentile(percent).count();
  RC_ASSERT(found >= exact);
  RC_ASSERT(found <= exact + exact / 100);
}

/// Builds a lineage by random appends and cuts, and the same as a stint for each offset.
Lineage arbitrary_lineage(std::vector<StintId>& model) {
  Lineage lineage;
  for (int steps = *rc::gen::inRange(0, 12); steps > 0; --steps) {
    const auto size = *rc::gen::inRange<std::size_t>(0, model.size() + 6);
    const StintId stint = *rc::gen::inRange(unknown_stint, 2);
    lineage.extend(Offset(size), stint);
    lineage.resize(Offset(size));
    model.resize(size, stint);
  }
  return lineage;
}

RC_GTEST_PROP(Lineage, FindsTheFirstDifferenceAsAComparisonOfEachOffsetDoes, ()) {
  std::vector<StintId> ours;
  std::vector<StintId> theirs;
  const Lineage our_lineage = arbitrary_lineage(ours);
  Lineage their_copy;
  const Lineage their_lineage = arbitrary_lineage(theirs);
  their_copy.extend_from(their_lineage, their_lineage.end());
  const auto from = *rc::gen::inRange<std::size_t>(0, 5);

  std::int64_t expected = -1;
  for (std::size_t at = std::min(ours.size(), theirs.size()); at-- > from;) {
    if (ours[at] != theirs[at] && std::min(ours[at], theirs[at]) != unknown_stint) expected = at;
  }
  const auto found = our_lineage.first_difference(their_copy, Offset(from), Offset(1000));
  RC_ASSERT(found.value_or(Offset()).value == expected);
}

RC_GTEST_PROP(RecordContent, AValueOfAnySizeVerifiesUntilAnyBitChanges, ()) {
  const RecordId id(*rc::gen::inRange<std::int64_t>(0, std::int64_t{1} << 40));
  const ValueShape shape{*rc::gen::inRange<std::size_t>(0, 100), *rc::gen::inRange(0, 11) / 10.0};
  std::string value(make_value(id, shape).text());
  RC_ASSERT(value.size() == shape.size);
  RC_ASSERT(is_value_of(id, shape, as_bytes(value)));
  RC_ASSERT(decode_id(encode_id(id)).value == id.value);

  if (value.empty()) return;
  char& byte = value[*rc::gen::inRange<std::size_t>(0, value.size())];
  byte = static_cast<char>(byte ^ 1 << *rc::gen::inRange(0, 8));
  RC_ASSERT(!is_value_of(id, shape, as_bytes(value)));
}

}  // namespace
}  // namespace faultline::scenario
