// A user's processes and checks, through the public headers alone.

#include <gmock/gmock.h>

#include "tests/support/scripted_process.hpp"

namespace {

using namespace faultline;
using namespace faultline::test;
using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

TEST(Process, StartsAgainAfterAKillWithItsDiskAndNothingElse) {
  const auto report = with_script([](Script& app) {
                        app.context.note("found " + app.disk.read("lives").value_or("nothing"));
                        app.disk.append("lives", "x");
                        app.context.after(2s, [&] { app.context.note("rang"); });
                      })
                          .fault({1s, "kill", "process:app", 1s})
                          .run();
  EXPECT_TRUE(report.passed()) << report;
  ASSERT_THAT(said(report), ElementsAre("found nothing", "found x", "rang"));
  EXPECT_EQ(report.notes.back().life, 2);
  EXPECT_EQ(report.notes.back().process, "app-1");
}

TEST(Process, KeepsThroughAPowerLossWhatItHasSynced) {
  auto scenario = with_script([](Script& app) {
    if (app.disk.read("synced")) return;
    app.disk.append("synced", "kept");
    app.disk.sync("synced", [&](std::error_code) {
      app.disk.replace("whole", "new", [&](std::error_code) { app.disk.append("loose", "maybe"); });
    });
  });
  int losses = 0;
  scenario.fault({1s, "power-loss", "process:app", 1s}).check("files", [&](const Outcome& outcome) {
    auto files = outcome.files("app-1");
    EXPECT_THAT(files, Contains(Pair("synced", "kept")));
    EXPECT_THAT(files, Contains(Pair("whole", "new")));
    losses += files["loose"] != "maybe";
  });
  for (std::uint64_t seed = 1; seed <= 6; ++seed) EXPECT_TRUE(scenario.run({seed}).passed());
  EXPECT_GT(losses, 0);
}

TEST(Process, RenamesTruncatesAndRemovesFiles) {
  const auto report =
      with_script([](Script& app) {
        app.disk.append("a", "12345");
        app.disk.append("gone", "");
        app.disk.truncate("a", 2);
        app.disk.rename("a", "b");
        app.disk.remove("gone", [&](std::error_code) {
          for (const auto& name : app.disk.list()) {
            app.context.note(name + '=' + *app.disk.read(name));
          }
          app.disk.sync("gone", [&](std::error_code error) { app.context.note(error.message()); });
        });
      }).run();
  EXPECT_THAT(said(report), ElementsAre("b=12", "No such file or directory"));
}

TEST(Process, CannotCatchTheKillThatLandsBetweenItsDiskCalls) {
  auto scenario = with_script([](Script& app) {
    app.context.every(100ms, [&]() noexcept {
      try {
        for (const char* name : {"a", "b", "c"}) app.disk.append(name, "x");
      } catch (...) {
        app.context.note("caught");
      }
    });
  });
  for (const Duration at : {1s, 2s, 3s, 4s}) scenario.fault({at, "kill", "process:app", 500ms});
  int torn = 0;
  scenario.check("torn", [&](const Outcome& outcome) {
    auto files = outcome.files("app-1");
    torn += files["a"] != files["c"];
  });
  for (std::uint64_t seed = 1; seed <= 8; ++seed)
    EXPECT_THAT(said(scenario.run({seed})), IsEmpty());
  EXPECT_GT(torn, 0);
}

TEST(Process, HearsOfAFullDiskAsAnException) {
  const auto report =
      with_script([](Script& app) { app.context.after(2s, [&] { app.disk.append("a", "x"); }); })
          .fault({1s, "disk-full", "process:app"})
          .run();
  EXPECT_THAT(complaint(report), HasSubstr(R"(app-1 threw: cannot)"));
  EXPECT_THAT(complaint(report), HasSubstr("No space left"));
}

TEST(Process, ThatHaltsIsStartedAgainAndOneThatExitsIsNot) {
  const auto report = with_script([](Script& app) {
                        app.context.note("start");
                        app.context.after(1s, [&] { app.context.note("too late"); });
                        if (app.disk.read("once")) return app.context.exit();
                        app.disk.append("once", "x");
                        app.context.halt("gave up");
                      })
                          .set("duration", 20s)
                          .run();
  EXPECT_TRUE(report.passed()) << report;
  EXPECT_THAT(said(report), ElementsAre("start", "start"));
}

TEST(Process, StopsCleanlyAndWindsDown) {
  class Polite : public Application {
   public:
    explicit Polite(Context& context)
        : context_(context),
          consumer_(context, reading,
                    {.assigned = [this](const auto&) { context_.note("assigned"); },
                     .revoked = [this](const auto&) { context_.note("revoked"); }}) {
      consumer_.subscribe({"orders"});
      consumer_.poll([](const auto&) {});
    }
    void stop(Context& /*context*/) override {
      consumer_.close([this] { context_.exit(); });
    }
    void wind_down() override { context_.note("winds down"); }

   private:
    Context& context_;
    Consumer consumer_;
  };
  const auto report = with_script({})
                          .process<Polite>("app")
                          .set("duration", 20s)
                          .fault({8s, "stop", "process:app", 1s})
                          .run();
  EXPECT_TRUE(report.passed()) << report;
  EXPECT_THAT(said(report), ElementsAre("assigned", "revoked", "assigned", "winds down"));
}

TEST(Process, ThatNeverComesToRestIsToldWhy) {
  const auto report =
      with_script([](Script& app) { app.context.after(24h, [] {}); }).set("settle", 5s).run();
  EXPECT_THAT(complaint(report), HasSubstr("app-1: a timer of after() was set"));
}

TEST(Process, ThatSpinsIsBlamedForIt) {
  const auto report = with_script([](Script& app) {
                        auto& again = app.keep<std::function<void()>>();
                        again = [&] { app.context.after(0s, again); };
                        again();
                      }).run();
  EXPECT_THAT(report.text, HasSubstr("your own code"));
}

TEST(Clients, CarryARecordWhole) {
  const Record sent{
      "orders", "key", std::nullopt, {{"trace", "7"}}, 0, 0, std::chrono::sys_seconds(1234s)};
  std::vector<Record> polled;
  std::optional<std::int64_t> committed;
  const auto report =
      with_script([&](Script& app) {
        app.keep<Producer>(app.context).send(sent, [&](std::error_code error, const Position& at) {
          app.context.note(error ? error.message() : "at " + std::to_string(at.offset));
        });
        auto& consumer = app.keep<Consumer>(app.context, reading);
        consumer.subscribe({"orders"});
        consumer.poll([&](std::vector<Record> records) {
          polled = std::move(records);
          consumer.commit([&](std::error_code) { consumer.close(); });
        });
      })
          .check("log",
                 [&](const Outcome& outcome) {
                   EXPECT_THAT(outcome.records("orders"), ElementsAre(sent));
                   committed = outcome.committed("readers", {"orders", 0});
                 })
          .run();
  EXPECT_TRUE(report.passed()) << report;
  EXPECT_THAT(said(report), ElementsAre("at 0"));
  EXPECT_THAT(polled, ElementsAre(sent));
  EXPECT_EQ(committed, 1);
}

TEST(Clients, TellWhichPartitionAwaitsASeek) {
  const auto report =
      with_script([](Script& app) {
        app.keep<Producer>(app.context).send({.topic = "orders", .value = "first"});
        auto& consumer = app.keep<std::optional<Consumer>>();
        const auto on_error = [&](const ConsumerError& error) {
          if (error.awaits_seek) consumer->seek({error.partition.value(), 0});
        };
        consumer.emplace(app.context, Config{{"group.id", "g"}, {"auto.offset.reset", "none"}},
                         ConsumerEvents{.error = on_error});
        consumer->subscribe({"orders"});
        consumer->poll([&](const std::vector<Record>& records) {
          app.context.note(records.at(0).value.value());
          consumer->close();
        });
      }).run();
  EXPECT_TRUE(report.passed()) << report;
  EXPECT_THAT(said(report), ElementsAre("first"));
}

TEST(Clients, LeaveAnAbortedTransactionOutOfTheOutcome) {
  std::vector<std::string> values;
  const auto report =
      with_script([](Script& app) {
        auto& producer = app.keep<Producer>(app.context, Config{{"transactional.id", "t"}});
        producer.init_transactions([&](std::error_code) {
          EXPECT_FALSE(producer.begin_transaction());
          producer.send({.topic = "orders", .value = "aborted"}, [&](auto, const auto&) {
            producer.abort_transaction([&](std::error_code) {
              EXPECT_FALSE(producer.begin_transaction());
              producer.send({.topic = "orders", .value = "committed"});
              producer.commit_transaction([](std::error_code error) { EXPECT_FALSE(error); });
            });
          });
        });
      })
          .check("log",
                 [&](const Outcome& outcome) {
                   for (const auto& record : outcome.records("orders")) {
                     values.push_back(*record.value);
                   }
                 })
          .run();
  EXPECT_TRUE(report.passed()) << report;
  EXPECT_THAT(values, ElementsAre("committed"));
}

TEST(Clients, FailARecordThatWaitsLongerThanMaxBlock) {
  const auto report = with_script([](Script& app) {
                        app.keep<Producer>(app.context, Config{{"max.block.ms", "500"}})
                            .send({.topic = "orders"}, [&](std::error_code error, const Position&) {
                              app.context.note(error.message());
                            });
                      })
                          .fault({0s, "network-partition", "process:app"})
                          .run();
  EXPECT_THAT(said(report), ElementsAre("REQUEST_TIMED_OUT"));
}

TEST(Clients, AreJudgedByTheBuiltInChecks) {
  const auto run_with = [](const std::string& acks) {
    return with_script([acks](Script& app) {
             auto& producer = app.keep<Producer>(app.context, Config{{"acks", acks}});
             const TimerId sending = app.context.every(
                 100ms, [&] { producer.send({.topic = "orders", .value = "x"}); });
             app.context.after(30s, [&app, sending] { app.context.cancel(sending); });
           })
        .set("duration", 40s)
        .set("brokers", 3)
        .set("replication_factor", 3)
        .set("min.insync.replicas", 2)
        .fault({2s,
                "network-partition",
                "leader:orders-0",
                35s,
                {{"from", R"(["brokers", "zookeepers"])"}}})
        .run();
  };
  const RunReport careless = run_with("1");
  EXPECT_THAT(complaint(careless), HasSubstr("lost"));
  EXPECT_THAT(careless.text, HasSubstr("acks=1"));
  const RunReport careful = run_with("all");
  EXPECT_TRUE(careful.passed()) << careful;
}

TEST(Clients, MayBeDestroyedInTheirOwnCallback) {
  const auto report = with_script([](Script& app) {
                        auto& producer = app.keep<std::optional<Producer>>();
                        producer.emplace(app.context);
                        for (int n = 0; n < 3; ++n) {
                          producer->send({.topic = "orders"}, [&](auto, const auto&) {
                            app.context.note("answered");
                            producer.reset();
                          });
                        }
                      }).run();
  EXPECT_TRUE(report.passed()) << report;
  EXPECT_THAT(said(report), ElementsAre("answered"));
}

TEST(Clients, ThatOutliveTheirProcessThrow) {
  std::optional<Producer> kept;
  with_script([&](Script& app) { kept.emplace(app.context); }).run();
  EXPECT_THROW(kept->send({.topic = "orders"}), std::logic_error);
}

TEST(Misuse, EndsTheRunWithAViolationThatNamesIt) {
  const auto consumer = [](Script& app) -> Consumer& {
    return app.keep<Consumer>(app.context, reading);
  };
  const std::pair<const char*, Script::Body> misuses[] = {
      {"boom",
       [](Script& app) { app.context.after(1s, [] { throw std::runtime_error("boom"); }); }},
      {"no std::exception", [](Script&) { throw 7; }},
      {"ackz", [](Script& app) { app.keep<Producer>(app.context, Config{{"ackz", "1"}}); }},
      {"acks: ", [](Script& app) { app.keep<Producer>(app.context, Config{{"acks", "two"}}); }},
      {"need a transactional.id",
       [](Script& app) { app.keep<Producer>(app.context).commit_transaction({}); }},
      {"needs a group.id",
       [](Script& app) { app.keep<Consumer>(app.context, Config{}).subscribe({"orders"}); }},
      {"not assigned", [&](Script& app) { consumer(app).seek({{"orders", 0}, 3}); }},
      {"A topic name is", [&](Script& app) { consumer(app).subscribe({"my orders"}); }},
      {"before subscribe()", [&](Script& app) { consumer(app).poll([](const auto&) {}); }},
      {"after close()",
       [](Script& app) {
         auto& closed = app.keep<Producer>(app.context, Config{{"transactional.id", "t"}});
         closed.close();
         closed.init_transactions({});
       }},
      {"250 bytes", [](Script& app) { app.disk.append(std::string(251, 'n'), ""); }},
      {"another poll",
       [&](Script& app) {
         Consumer& twice = consumer(app);
         twice.subscribe({"orders"});
         twice.poll([](const auto&) {});
         twice.poll([](const auto&) {});
       }},
      {"not the name of a file", [](Script& app) { app.disk.append("../x", ""); }},
      {"bound above zero", [](Script& app) { app.context.random(0); }},
  };
  for (const auto& [words, body] : misuses) {
    const auto report = with_script(body).run();
    EXPECT_THAT(complaint(report), testing::AllOf(HasSubstr("app-1 threw: "), HasSubstr(words)));
  }
}

TEST(Check, ThatFailsTellsItsStory) {
  const auto report = with_script([](Script& app) { app.context.note("charged", "order 7"); })
                          .fault({2s, "pause", "process:app", 1s})
                          .check("books",
                                 [](const Outcome& outcome) {
                                   outcome.fail("they do not balance", outcome.notes());
                                 })
                          .run();
  EXPECT_THAT(complaint(report), HasSubstr("books: they do not balance"));
  EXPECT_THAT(report.text, HasSubstr("app-1 notes: charged order 7"));
  EXPECT_THAT(report.text, HasSubstr("2.000s  app-1"));
  EXPECT_THAT(report.text, HasSubstr("Replay: scenario.run({.seed = 1})"));
}

TEST(Check, SeesATopicThatAClientHasCreated) {
  std::size_t found = 0;
  with_script([](Script& app) {
    app.keep<Producer>(app.context).send({.topic = "fresh"});
  }).check("log", [&](const Outcome& outcome) {
      found = outcome.records("fresh").size();
    }).run();
  EXPECT_EQ(found, 1U);
}

TEST(Check, ThatAsksForAnUnknownNameIsToldTheNearest) {
  const auto report = with_script([](Script&) {
                      }).check("typo", [](const Outcome& outcome) {
                          outcome.records("order");
                        }).run();
  EXPECT_THAT(complaint(report), HasSubstr(R"(unknown topic "order"; did you mean "orders"?)"));
}

}  // namespace
