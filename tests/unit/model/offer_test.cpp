#include "scenarios/model/rate_curve.hpp"
#include "scenarios/model/read_offer.hpp"
#include "scenarios/model/write.hpp"
#include "tests/unit/model/loading.hpp"

namespace faultline::scenario {
namespace {

std::vector<std::string> on_app(std::vector<std::string> keys) {
  for (std::string& key : keys) key.insert(0, "producers.app.");
  return keys;
}

ProducerSpec app_with(const std::vector<std::string>& keys) {
  return shop_with(on_app(keys)).producers.at(0);
}

const std::string ramp_then_stop =
    R"(rate=[{"at": "0s", "rate": 100}, {"at": "10s", "rate": 300, "over": "10s"},
             {"at": "30s", "rate": 0}])";

TEST(Offer, ARateInBytesGoesByTheMeanSize) {
  const ProducerSpec app = app_with(
      {R"(size=[{"size": 100, "weight": 3}, {"min": "1kB", "max": "2.4kB"}])", "rate=1MB/s"});
  EXPECT_EQ(app.size, 2400);
  EXPECT_EQ(mean_size(app), 500);
  EXPECT_EQ(app.records_per_s, 2000);
}

TEST(Offer, SizesThatDoNotDifferAreAPlainSize) {
  EXPECT_THAT(app_with({R"(size=[7, {"min": 7, "max": 7}])"}).sizes, IsEmpty());
}

TEST(Offer, ARateStepsAndRampsAndCanEnd) {
  const RateCurve curve(app_with({ramp_then_stop}));
  EXPECT_DOUBLE_EQ(curve.records_by(10s), 1000);
  EXPECT_DOUBLE_EQ(curve.records_by(15s), 1750);
  EXPECT_DOUBLE_EQ(curve.records_by(1h), 6000);
  EXPECT_DOUBLE_EQ(*curve.seconds_to(1750), 15);
  EXPECT_DOUBLE_EQ(*curve.seconds_to(4500), 25);
  EXPECT_EQ(curve.seconds_to(6000), std::nullopt);
}

TEST(Offer, ChangesOfRateKeepTheirTimesWhenTheProducerStartsLateOrIdles) {
  const RateCurve curve(app_with({R"(rate=[{"at": "0s", "rate": 10}, {"at": "20s", "rate": 100}])",
                                  "start=5s", "active=10s", "idle=10s"}));
  EXPECT_DOUBLE_EQ(curve.records_by(10s), 100);
  EXPECT_DOUBLE_EQ(curve.records_by(11s), 200);
}

TEST(Offer, TheLimitOnRecordsCountsWhatTheCurveOffersAndNotItsPeak) {
  const auto burst_until = [](const std::string& end) {
    return refusal(
        shop, on_app({R"(rate=[{"at": "0s", "rate": 1e8}, {"rate": 1, "at": ")" + end + R"("}])"}));
  };
  EXPECT_EQ(burst_until("1s"), "accepted");
  EXPECT_THAT(burst_until("3s"), HasSubstr("over the limit"));
}

TEST(Offer, AVariedWorkloadSurvivesBeingWrittenOut) {
  const auto keys = on_app({ramp_then_stop, R"(size={"min": 0, "max": 50})", "keys=9",
                            "key_skew=1.5", "arrivals=poisson"});
  const ProducerSpec app =
      loaded(format_json(*self_contained(shop, "shop.json", keys))).scenario.producers.at(0);
  EXPECT_DOUBLE_EQ(RateCurve(app).records_by(15s), 1750);
  EXPECT_EQ(mean_size(app), 25);
  EXPECT_EQ(app.key_skew, 1.5);
  EXPECT_EQ(app.arrivals, Arrivals::poisson);
}

TEST(Offer, MistakesAreNamed) {
  const std::pair<std::string, std::string> mistakes[] = {
      {"key_skew=1", R"(needs "keys" above 0)"},
      {"arrivals=poison", "poisson"},
      {"size=[]", "at least one"},
      {R"(size={"min": 9, "max": 8})", "size.max"},
      {R"(size={"min": 9})", "max"},
      {R"(size={"size": 9, "max": 9})", R"(give this, or "min" and "max")"},
      {R"(size=[{"size": 9, "weight": 0}])", "size[0].weight"},
      {R"(rate=[{"at": "0s", "rate": 0}])", "never reaches"},
      {R"(rate=[{"at": "0s", "rate": "max"}])", "rate[0].rate"},
      {R"(rate=[{"at": "0s", "rate": 5, "over": "9s"}, {"at": "8s", "rate": 1}])",
       "a time from 9s"}};
  for (const auto& [key, phrase] : mistakes) {
    EXPECT_THAT(refusal(shop, on_app({key})), HasSubstr(phrase));
  }
}

}  // namespace
}  // namespace faultline::scenario
