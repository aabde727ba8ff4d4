#include "scenarios/model/units.hpp"

#include <gtest/gtest.h>

namespace faultline::scenario {
namespace {

TEST(Units, Durations) {
  EXPECT_EQ(parse_duration("250ms"), 250ms);
  EXPECT_EQ(parse_duration(" 1.5 s"), 1500ms);
  EXPECT_EQ(parse_duration("0.2ms"), 200us);
  EXPECT_EQ(parse_duration("1m30s"), 90s);
  EXPECT_EQ(parse_duration("-2h"), -2h);
  EXPECT_EQ(parse_duration("99999999999999999999999d"), forever);
  for (const char* bad :
       {"", "5", "s", "5MB", "1.2.3s", "1,5s", "1s 5m", "1m30", "--1s", "nan s"}) {
    EXPECT_EQ(parse_duration(bad), std::nullopt) << bad;
  }
  EXPECT_EQ(format_duration(90s), "90s");
  EXPECT_EQ(format_duration(2min), "2m");
}

TEST(Units, SizesAndRates) {
  EXPECT_EQ(parse_bytes("64MiB"), 64 << 20);
  EXPECT_EQ(parse_bytes("1.5 kB"), 1500);
  EXPECT_EQ(parse_bytes_per_second("5MB/s"), 5e6);
  EXPECT_EQ(parse_bytes_per_second("1Gbit/s"), 125e6);
  EXPECT_EQ(parse_bytes_per_second("8Mbps"), 1e6);
  for (const char* bad : {"5MB", "5Mb/s", "-5MB/s", "5/s"}) {
    EXPECT_EQ(parse_bytes_per_second(bad), std::nullopt) << bad;
  }
}

}  // namespace
}  // namespace faultline::scenario
