#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <array>

#include "core/runtime/payload.hpp"

namespace faultline {
namespace {

/// A payload, and the text that it has to hold.
struct Modelled {
  Payload payload;
  std::string text;

  void append(Modelled other) {
    payload.append(std::move(other.payload));
    text += other.text;
  }
  Modelled take(std::size_t size, bool contiguous) {
    Modelled taken{contiguous ? payload.take_contiguous(size) : payload.take(size),
                   text.substr(0, size)};
    text.erase(0, size);
    return taken;
  }
  bool agrees() const {
    std::string joined;
    for (const Bytes& piece : payload.pieces()) {
      if (piece.empty()) return false;
      joined += piece.text();
    }
    return joined == text && payload.size() == text.size() && payload.flatten().text() == text;
  }
};

RC_GTEST_PROP(PayloadModel, BytesPassBetweenQueuesAsTextDoes, ()) {
  std::array<Modelled, 2> queues;
  for (int steps = *rc::gen::inRange(0, 200); steps > 0; --steps) {
    Modelled& from = queues[*rc::gen::arbitrary<bool>() ? 1 : 0];
    Modelled& to = queues[*rc::gen::arbitrary<bool>() ? 1 : 0];
    if (*rc::gen::arbitrary<bool>()) {
      const std::string text = *rc::gen::resize(5, rc::gen::arbitrary<std::string>());
      to.append({Bytes::copy_of(text), text});
    } else {
      const std::size_t size = *rc::gen::inRange<std::size_t>(0, from.text.size() + 1);
      to.append(from.take(size, *rc::gen::arbitrary<bool>()));
    }
    RC_ASSERT(from.agrees());
    RC_ASSERT(to.agrees());
  }
}

}  // namespace
}  // namespace faultline
