#include "sim/scheduler/trace.hpp"

#include <xxhash.h>

namespace faultline::sim {

void Trace::add(const Payload& payload) {
  for (const Bytes& piece : payload.pieces()) add(XXH3_64bits(piece.data(), piece.size()));
}

std::uint64_t Trace::hash() const {
  return XXH3_64bits_withSeed(words_.data(), count_ * sizeof(std::uint64_t), folded_);
}

void Trace::fold() {
  folded_ = hash();
  count_ = 0;
}

}  // namespace faultline::sim
