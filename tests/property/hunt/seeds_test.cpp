#include "chaos/hunt/seeds.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace faultline::chaos {
namespace {

RC_GTEST_PROP(Seeds, ShardsShareOutARangeExactly, ()) {
  const auto further = *rc::gen::inRange<std::uint64_t>(0, 50);
  const auto first = *rc::gen::element<std::uint64_t>(0, 1, 1000, UINT64_MAX - further);
  const auto count = *rc::gen::inRange<std::uint64_t>(1, 9);
  std::vector<SeedSet> shards;
  for (std::uint64_t number = 1; number <= count; ++number) {
    const auto share = share_of({number, count}, first, first + further);
    if (share) shards.emplace_back(std::vector{*share});
  }
  const auto whole = join(shards);
  RC_ASSERT(static_cast<bool>(whole));
  RC_ASSERT(*whole == SeedSet({{first, first + further}}));
}

RC_GTEST_PROP(Seeds, ASetHoldsWhatWasAddedToIt, ()) {
  const auto gaps = *rc::gen::container<std::vector<int>>(rc::gen::inRange(1, 4));
  std::vector<std::uint64_t> added;
  SeedSet set;
  for (const int gap : gaps) {
    set.add(added.emplace_back((added.empty() ? 0 : added.back()) + gap));
  }
  std::vector<std::uint64_t> held;
  for (const SeedSpan& span : set.spans()) {
    for (std::uint64_t index = 0; index < span.size(); ++index) held.push_back(span.at(index));
  }
  RC_ASSERT(held == added);
  for (std::size_t index = 0; index < added.size(); ++index) {
    RC_ASSERT(set.count_up_to(added[index]) == index + 1);
  }
}

}  // namespace
}  // namespace faultline::chaos
