#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/wire/decoder.hpp"
#include "core/wire/encoder.hpp"

namespace faultline::wire {
namespace {

struct Sample {
  Offset offset;
  std::optional<std::string> name;
  Payload records;
  std::vector<std::int32_t> numbers;
  std::optional<std::int64_t> extra;

  static void fields(auto& self, auto& io) {
    io(self.offset, self.name, self.records);
    if (io.since(1)) io(self.numbers);
  }
  static void tagged_fields(auto& self, auto& io) { io(3, self.extra); }
  bool operator==(const Sample&) const = default;
};

Sample arbitrary_sample(Format format) {
  Sample sample;
  sample.offset = Offset(*rc::gen::arbitrary<std::int64_t>());
  if (*rc::gen::arbitrary<bool>()) sample.name = *rc::gen::arbitrary<std::string>();
  sample.records = Bytes::copy_of(*rc::gen::arbitrary<std::string>());
  sample.numbers = *rc::gen::arbitrary<std::vector<std::int32_t>>();
  if (format.encoding == Encoding::flexible && *rc::gen::arbitrary<bool>()) sample.extra = 7;
  return sample;
}

Format arbitrary_format() {
  return {*rc::gen::element(Encoding::classic, Encoding::flexible, Encoding::jute), 1};
}

RC_GTEST_PROP(Codec, ReadsWhatItWroteWhereverTheBytesAreCut, ()) {
  const Format format = arbitrary_format();
  const Sample sample = arbitrary_sample(format);
  Payload whole = encode(sample, format);
  Payload pieces;
  while (!whole.empty()) {
    const auto size = std::min(whole.size(), *rc::gen::inRange<std::size_t>(1, 12));
    pieces.append(Bytes::copy_of(whole.take_contiguous(size).view()));
  }
  const bool same = decode<Sample>(pieces, format) == sample;
  RC_ASSERT(same);
}

RC_GTEST_PROP(Codec, RefusesAMessageThatIsCutShort, ()) {
  const Format format = arbitrary_format();
  Payload whole = encode(arbitrary_sample(format), format);
  const auto size = *rc::gen::inRange<std::size_t>(0, whole.size());
  RC_ASSERT(!decode<Sample>(whole.take(size), format).has_value());
}

TEST(Codec, WritesKafkasFlexibleLayout) {
  const Sample sample{.offset = Offset(1), .name = "a", .numbers = {9}, .extra = 2};
  const std::string_view expected("\0\0\0\0\0\0\0\1\2a\1\1\3\10\0\0\0\0\0\0\0\2", 22);
  EXPECT_EQ(encode(sample, {Encoding::flexible, 0}).flatten().text(), expected);
}

}  // namespace
}  // namespace faultline::wire
