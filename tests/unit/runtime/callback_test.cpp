#include "core/runtime/callback.hpp"

#include <gtest/gtest.h>

#include <memory>

#include "core/runtime/scope.hpp"

namespace faultline {
namespace {

TEST(Callback, RunsOnce) {
  int total = 0;
  Callback<int> add = [&](int amount) { total += amount; };
  const Handle handle = add.handle();
  add(2);
  add(3);
  EXPECT_EQ(total, 2);
  EXPECT_FALSE(handle.pending());
}

TEST(Callback, DroppingTheHandleCancelsItAndFreesItsCaptures) {
  const auto runs = std::make_shared<int>(0);
  Callback<> count = [runs] { ++*runs; };
  count.handle().cancel();
  EXPECT_EQ(runs.use_count(), 1);
  count();
  EXPECT_EQ(*runs, 0);
}

TEST(Callback, MayDropItsOwnHandle) {
  Handle handle;
  std::string seen;
  Callback<> callback = [&, text = std::string(100, 'x')] {
    handle.cancel();
    seen = text;
  };
  handle = callback.handle();
  callback();
  EXPECT_EQ(seen, std::string(100, 'x'));
}

TEST(Scope, CancelsWhatIsPendingWhenItEnds) {
  std::vector<Callback<>> callbacks;
  int runs = 0;
  {
    Scope scope;
    for (int i = 0; i < 100; ++i) {
      scope.keep(callbacks.emplace_back([&] { ++runs; }).handle());
      if (i % 2 == 0) callbacks.back()();
    }
    callbacks[1]();
  }
  for (auto& callback : callbacks) callback();
  EXPECT_EQ(runs, 51);
}

TEST(Lifeline, TellsEveryWatchThatItsObjectIsGone) {
  auto lifeline = std::make_unique<Lifeline>();
  const Lifeline::Watch outer(*lifeline);
  const Lifeline::Watch inner(*lifeline);
  EXPECT_FALSE(outer.gone());
  lifeline.reset();
  EXPECT_TRUE(inner.gone());
  EXPECT_TRUE(outer.gone());
}

}  // namespace
}  // namespace faultline
