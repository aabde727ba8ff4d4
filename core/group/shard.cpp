#include "core/group/shard.hpp"

namespace faultline::group {

Shard::Shard(Runtime& runtime, BrokerId broker, const GroupSettings& settings,
             journal::Journal& journal, std::int32_t partition)
    : partition_(partition),
      writer_(runtime, journal, partition, settings.offsets_commit_timeout),
      host_{runtime, broker, settings, journal, writer_, staging_} {
  loader_.emplace(
      runtime, journal, partition, runtime.perturbing_delay("broker.group-load-is-slow"),
      journal::Loader::Handlers{
          .on_record = [this](const wire::BatchHeader& batch,
                              const wire::Record& record) { return replay(batch, record); },
          .on_marker = [this](const wire::Marker& marker) { end_transaction(marker); },
          .on_end = [this] { on_loaded(); }});
}

bool Shard::replay(const wire::BatchHeader& batch, const wire::Record& record) {
  auto decoded = decode_record(record.key.value_or(ByteView()), record.value);
  if (!decoded) return false;
  if (auto* group = std::get_if<GroupRecord>(&*decoded)) {
    stored_.erase(group->group);
    if (group->value) stored_.emplace(group->group, std::move(*group->value));
    return true;
  }
  auto& [id, partition, value] = std::get<OffsetRecord>(*decoded);
  OffsetTable& offsets = find_or_create(id).offsets();
  if (batch.transactional() && value) {
    offsets.stage(partition, batch.producer().id, std::move(*value));
    staging_[batch.producer().id].insert(id);
  } else {
    offsets.apply(partition, std::move(value));
    drop_if_forgotten(id);
  }
  return true;
}

void Shard::write_marker(const wire::Marker& marker, Callback<wire::ErrorCode> done) {
  writer_.write(marker, [this, marker, done = std::move(done)](journal::Outcome outcome) mutable {
    // The decision is stored elsewhere, so it holds even if this copy of the marker is lost.
    if (outcome.appended) end_transaction(marker);
    done(outcome.error);
  });
}

void Shard::end_transaction(const wire::Marker& marker) {
  const auto staged = staging_.extract(marker.producer);
  if (!staged) return;
  for (const std::string& id : staged.mapped()) {
    if (auto* group = find(id)) group->offsets().end_transaction(marker.producer, marker.committed);
  }
}

void Shard::on_loaded() {
  loader_.reset();
  for (const auto& [id, stored] : std::exchange(stored_, {})) find_or_create(id).restore(stored);
  if (!staging_.empty()) host_.runtime.probe("group.loads-staged-offsets");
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
