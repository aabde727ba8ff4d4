#include "billing.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>
#include <faultline/scenario.hpp>
#include <iostream>
#include <set>
#include <sstream>

namespace {

using namespace std::chrono_literals;

void every_order_has_an_invoice(const faultline::Outcome& outcome) {
  std::set<std::string> invoices;
  for (const char* instance : {"billing-1", "billing-2"}) {
    std::istringstream ledger(outcome.files(instance)["ledger"]);
    for (std::string line; std::getline(ledger, line);) invoices.insert(line);
  }
  for (const faultline::Record& order : outcome.records("orders")) {
    const std::string invoice = invoice_for(order);
    if (invoices.contains(invoice)) continue;
    std::vector<faultline::Note> story = outcome.notes();
    std::erase_if(story, [&](const faultline::Note& note) { return note.detail != invoice; });
    outcome.fail("no " + invoice, story);
  }
}

faultline::Scenario shop(Commit when) {
  return faultline::Scenario::parse(R"({
      "name": "shop",
      "duration": "40s",
      "topics": {
        "orders": {"partitions": 2, "replication_factor": 3, "config": {"min.insync.replicas": 2}}
      },
      "producers": {"checkout": {"rate": 20}},
      "chaos": {"every": "5s"}
    })")
      .process<Billing>("billing", when)
      .instances("billing", 2)
      .check("invoices", every_order_has_an_invoice);
}

TEST(Billing, CommittingFirstLosesOrdersInOneCrash) {
  const faultline::Scenario scenario = shop(Commit::before_storing);
  EXPECT_TRUE(faultline::Scenario(scenario).set("chaos", "null").run().passed());

  const faultline::HuntReport hunt = scenario.hunt();
  std::cout << hunt;
  ASSERT_EQ(hunt.failures.size(), 1U);
  const faultline::Failure& failure = hunt.failures.front();
  EXPECT_EQ(failure.violation.clause, "invoices");
  EXPECT_EQ(failure.faults_after, 1U);
  EXPECT_FALSE(scenario.replay(failure.repro_path).passed());
  EXPECT_TRUE(shop(Commit::after_storing).replay(failure.repro_path).passed());
}

TEST(Billing, StoringFirstLosesNone) {
  const char* seeds = std::getenv("SEEDS");
  const faultline::HuntReport hunt =
      shop(Commit::after_storing).hunt({.seeds = seeds != nullptr ? std::stoull(seeds) : 30});
  std::cout << hunt;
  EXPECT_TRUE(hunt.passed());
}

TEST(Billing, SurvivesAPowerLossAtAnyMoment) {
  const auto calm = shop(Commit::after_storing).set("chaos", "null").set("duration", 5s);
  EXPECT_TRUE(rc::check([&] {
    const std::chrono::milliseconds at(*rc::gen::inRange(0, 5'000));
    const faultline::RunReport report =
        faultline::Scenario(calm).fault({at, "power-loss", "process:billing", 1s}).run();
    if (!report.passed()) RC_FAIL(report.text);
  }));
}

}  // namespace
