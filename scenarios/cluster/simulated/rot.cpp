#include "scenarios/cluster/simulated/rot.hpp"

#include "core/log/log_directory.hpp"
#include "scenarios/cluster/segments.hpp"
#include "scenarios/cluster/simulated/deployment.hpp"

namespace faultline::scenario {
namespace {

struct StoredBatch {
  std::string path;
  std::uint64_t position;
  std::size_t size;
  Offset base;
};

std::vector<StoredBatch> corruptible_batches(const sim::Machine& machine,
                                             const TopicPartition& partition) {
  std::vector<StoredBatch> stored;
  for (const std::string& path : segment_paths(machine, partition)) {
    wire::BatchSplitter batches(
        machine.read_file_as_written(path).take(machine.corruptible_bytes(path)));
    std::uint64_t position = 0;
    while (const auto batch = batches.next()) {
      stored.push_back({path, position, batch->size(), batch->base_offset()});
      position += batch->size();
    }
  }
  return stored;
}

/// Half of all damage goes to the few bytes that no CRC covers, since those are the hard case.
std::uint64_t draw_byte_of(const StoredBatch& batch, Random& random) {
  const std::size_t reach = random.chance(0.5) ? wire::batch_layout::Magic::end : batch.size;
  return batch.position + random.below(reach);
}

}  // namespace

std::optional<RottenBatch> rot_a_batch(sim::Machine& machine,
                                       const std::optional<TopicPartition>& only, Random& random) {
  std::vector<TopicPartition> logs;
  for (const std::string& name : machine.list_files(std::string(broker_log_dir))) {
    const auto partition = log::parse_directory_name(name);
    if (partition && *partition == only.value_or(*partition)) logs.push_back(*partition);
  }
  for (; !logs.empty(); logs.pop_back()) {
    std::swap(logs[random.below(logs.size())], logs.back());
    const std::vector<StoredBatch> batches = corruptible_batches(machine, logs.back());
    if (batches.empty()) continue;
    const StoredBatch& batch = batches[random.below(batches.size())];
    const std::uint64_t position = draw_byte_of(batch, random);
    machine.corrupt(batch.path, position, static_cast<std::uint8_t>(1U << random.below(8)));
    return RottenBatch{logs.back(), batch.base};
  }
  return std::nullopt;
}

std::vector<std::string> segment_paths(const sim::Machine& machine,
                                       const TopicPartition& partition) {
  const std::string directory = fmt::format("{}/{}/", broker_log_dir, partition);
  std::vector<std::string> paths;
  for (const std::string& file : machine.list_files(directory)) {
    if (file.ends_with(".log")) paths.push_back(directory + file);
  }
  Offset covered(0);
  std::erase_if(paths, [&](const std::string& path) {
    return !extends_log(machine.read_file_as_written(path), covered);
  });
  return paths;
}

}  // namespace faultline::scenario
