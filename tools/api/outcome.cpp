#include "core/group/records.hpp"
#include "core/settings/names.hpp"
#include "core/settings/text.hpp"
#include "scenarios/checks/settled_batches.hpp"
#include "sim/machine.hpp"
#include "tools/api/conversions.hpp"
#include "tools/api/hosting.hpp"

namespace faultline {
namespace {

/// Visits what a read_committed consumer would get of a topic's final logs.
void for_each_committed(
    const api::Remains& remains, const std::string& topic,
    const std::function<void(const TopicPartition&, const wire::Record&)>& visit) {
  for (auto entry = remains.logs.lower_bound({topic, 0});
       entry != remains.logs.end() && entry->first.topic == topic; ++entry) {
    const auto& [partition, log] = *entry;
    wire::BatchSplitter splitter(log.batches);
    for (const auto& [batch, fate] : scenario::settle_batches(splitter)) {
      if (batch.control() || fate != scenario::Fate::committed) continue;
      wire::RecordReader records(batch);
      while (const auto record = records.next()) {
        if (record->offset >= log.start) visit(partition, *record);
      }
    }
  }
}

[[noreturn]] void refuse_unknown(std::string_view what, const std::string& name,
                                 const std::vector<std::string_view>& known) {
  throw std::invalid_argument(fmt::format("unknown {} {}{}", what, quote(name),
                                          known.empty() ? "" : suggestion(name, known)));
}

/// One that the scenario declares, or that a client's first use of it has created.
void need_topic(const api::Remains& remains, const std::string& topic) {
  if (remains.scenario.find_topic(topic) || remains.logs.contains({topic, 0})) return;
  refuse_unknown("topic", topic, names_in(remains.scenario.topics));
}

}  // namespace

std::vector<Record> Outcome::records(const std::string& topic) const {
  need_topic(remains_, topic);
  std::vector<Record> found;
  for_each_committed(remains_, topic, [&](const TopicPartition& where, const wire::Record& record) {
    found.push_back(api::to_record(where, record));
  });
  return found;
}

std::optional<std::int64_t> Outcome::committed(const std::string& group,
                                               const Partition& partition) const {
  need_topic(remains_, partition.topic);
  const TopicPartition wanted = api::to_core(partition);
  std::optional<std::int64_t> latest;
  const auto take = [&](const TopicPartition& /*home*/, const wire::Record& record) {
    const auto decoded = group::decode_record(record.key.value_or(ByteView()), record.value);
    const auto* commit = decoded ? std::get_if<group::OffsetRecord>(&*decoded) : nullptr;
    if (commit == nullptr || commit->group != group || commit->partition != wanted) return;
    latest = commit->value ? std::optional(commit->value->offset.value) : std::nullopt;
  };
  for_each_committed(remains_, std::string(offsets_topic), take);
  return latest;
}

std::map<std::string, std::string> Outcome::files(const std::string& instance) const {
  const auto found = remains_.machines.find(instance);
  if (found == remains_.machines.end()) {
    std::vector<std::string_view> instances;
    for (const auto& [name, machine] : remains_.machines) instances.emplace_back(name);
    refuse_unknown("instance", instance, instances);
  }
  const sim::Machine& machine = *found->second;
  std::map<std::string, std::string> contents;
  for (const std::string& name : machine.list_files(api::simulated_directory)) {
    contents[name] = machine.read_file(api::simulated_directory + name).value().flatten().text();
  }
  return contents;
}

const std::vector<Note>& Outcome::notes() const { return remains_.notes; }

void Outcome::fail(std::string message, const std::vector<Note>& story) const {
  fail_(std::move(message), story);
}

}  // namespace faultline
