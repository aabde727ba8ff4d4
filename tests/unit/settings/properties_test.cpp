#include "core/settings/properties.hpp"

#include <gtest/gtest.h>

namespace faultline {
namespace {

Properties read_properties(std::string_view text) { return *parse_properties(text); }

TEST(Properties, TakesAnySeparator) {
  EXPECT_EQ(read_properties("a=1\nb: 2\nc 3\n  d\t=  4  \ne\nf==\n"),
            (Properties{{"a", "1"}, {"b", "2"}, {"c", "3"}, {"d", "4"}, {"e", ""}, {"f", "="}}));
}

TEST(Properties, SkipsCommentsAndAByteOrderMarkWithAnyLineEnd) {
  EXPECT_EQ(read_properties("\xef\xbb\xbf# one \\\r\na=1\r\n\r\n  ! two\rb=2 # kept"),
            (Properties{{"a", "1"}, {"b", "2 # kept"}}));
}

TEST(Properties, JoinsLinesThatEndInALoneBackslash) {
  EXPECT_EQ(read_properties("list=a,\\\r\n    b,\\\n  #c\npath=C:\\\\\nlast=x\\"),
            (Properties{{"list", "a,b,#c"}, {"path", "C:\\"}, {"last", "x"}}));
}

TEST(Properties, UndoesEscapes) {
  EXPECT_EQ(read_properties(R"(a\=b\ c=\u0041\u00e9\u20ac\t\:)"),
            (Properties{{"a=b c", "Aé€\t:"}}));
  EXPECT_EQ(parse_properties(R"(a=\u12)").error().name, "a");
}

TEST(Properties, RefusesTwoValuesForOneName) {
  EXPECT_EQ(parse_properties("acks=1\nacks=all").error().name, "acks");
  EXPECT_EQ(read_properties("acks=1\nacks = 1"), (Properties{{"acks", "1"}}));
}

}  // namespace
}  // namespace faultline
