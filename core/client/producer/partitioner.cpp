#include "core/client/producer/partitioner.hpp"

#include <boost/container/static_vector.hpp>

#include <algorithm>

namespace faultline::client {

std::int32_t murmur2(ByteView bytes) {
  constexpr std::uint32_t seed = 0x9747b28c;
  constexpr std::uint32_t multiplier = 0x5bd1e995;

  std::uint32_t hash = seed ^ static_cast<std::uint32_t>(bytes.size());
  for (; bytes.size() >= 4; bytes = bytes.subspan(4)) {
    std::uint32_t word = boost::endian::load_little_u32(bytes.data()) * multiplier;
    word ^= word >> 24;
    hash = (hash * multiplier) ^ (word * multiplier);
  }
  for (std::size_t at = 0; at < bytes.size(); ++at) hash ^= std::uint32_t{bytes[at]} << (8 * at);
  if (!bytes.empty()) hash *= multiplier;

  hash = (hash ^ (hash >> 13)) * multiplier;
  return static_cast<std::int32_t>(hash ^ (hash >> 15));
}

std::int32_t partition_for_key(ByteView key, std::size_t partitions) {
  return (murmur2(key) & INT32_MAX) % static_cast<std::int32_t>(partitions);
}

void StickyPartitioner::move(const TopicView& topic, const Backlog& backlog, Random& random) {
  struct Candidate {
    std::int32_t partition;
    std::size_t backlog;
  };
  // A run of partitions from a random one stands for a large topic, which keeps a move cheap.
  boost::container::static_vector<Candidate, 64> candidates;
  const std::size_t count = topic.leaders.size();
  const std::size_t first = random.below(count);
  std::size_t longest = 0;
  std::size_t total = 0;
  for (std::size_t step = 0; step < count && candidates.size() < candidates.capacity(); ++step) {
    const auto partition = static_cast<std::int32_t>((first + step) % count);
    if (!topic.leaders[partition].id.valid()) continue;
    candidates.push_back({partition, backlog(partition)});
    longest = std::max(longest, candidates.back().backlog);
    total += candidates.back().backlog;
  }

  produced_ = 0;
  partition_ = static_cast<std::int32_t>(first);
  if (candidates.empty()) return;
  std::size_t draw = random.below((longest + 1) * candidates.size() - total);
  for (const Candidate& candidate : candidates) {
    partition_ = candidate.partition;
    const std::size_t weight = longest + 1 - candidate.backlog;
    if (draw < weight) return;
    draw -= weight;
  }
}

}  // namespace faultline::client
