#include "core/group/shard.hpp"

namespace faultline::group {

Shard::Shard(Runtime& runtime, BrokerId broker, const GroupSettings& settings, Journal& journal,
             std::int32_t partition)
    : partition_(partition),
      writer_(runtime, journal, partition),
      host_{runtime, broker, settings, journal, writer_} {
  loader_.emplace(runtime, journal, partition, [this](LoadedGroups loaded) { on_loaded(loaded); });
}

void Shard::on_loaded(LoadedGroups& loaded) {
  loader_.reset();
  for (auto& [id, group] : loaded) {
    find_or_create(id).restore(group.stored, std::move(group.offsets));
    drop_if_forgotten(id);
  }
  host_.runtime.log(groups_.empty() ? LogLevel::debug : LogLevel::info,
                    "loaded {} groups from {}-{}", groups_.size(), offsets_topic, partition_);
}

HostedGroup* Shard::find(const std::string& id) {
  const auto found = groups_.find(id);
  return found == groups_.end() ? nullptr : &found->second;
}

HostedGroup& Shard::find_or_create(const std::string& id) {
  return groups_.try_emplace(id, host_, id).first->second;
}

void Shard::erase(const std::string& id, Callback<wire::ErrorCode> done) {
  HostedGroup* group = find(id);
  if (group == nullptr) return done(wire::ErrorCode::group_id_not_found);
  group->erase([this, id = id, done = std::move(done)](wire::ErrorCode error) mutable {
    drop_if_forgotten(id);
    done(error);
  });
}

void Shard::expire_offsets() {
  for (auto next = groups_.begin(); next != groups_.end();) {
    const auto entry = next++;
    // What could not be written is still due at the next check.
    entry->second.expire_offsets(
        [this, id = entry->first](wire::ErrorCode) { drop_if_forgotten(id); });
  }
}

void Shard::resign() {
  for (auto& [id, group] : groups_) group.resign();
  writer_.abandon();
}

void Shard::drop_if_forgotten(const std::string& id) {
  if (groups_.at(id).forgotten()) groups_.erase(id);
}

}  // namespace faultline::group
