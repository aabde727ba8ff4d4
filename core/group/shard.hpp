#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/group/hosted_group.hpp"
#include "core/journal/loader.hpp"

namespace faultline::group {

/// The groups of one journal partition, for as long as this broker leads it.
class Shard {
 public:
  /// Starts to load them.
  Shard(Runtime& runtime, BrokerId broker, const GroupSettings& settings, journal::Journal& journal,
        std::int32_t partition);

  bool loading() const { return loader_.has_value(); }
  const std::map<std::string, HostedGroup>& groups() const { return groups_; }
  HostedGroup* find(const std::string& id);
  HostedGroup& find_or_create(const std::string& id);

  /// `done` may run at once.
  void erase(const std::string& id, Callback<wire::ErrorCode> done);
  void write_marker(const wire::Marker& marker, Callback<wire::ErrorCode> done);
  void expire_offsets();
  /// Answers all that waits. Only destruction may follow.
  void resign();

 private:
  bool replay(const wire::BatchHeader& batch, const wire::Record& record);
  void end_transaction(const wire::Marker& marker);
  void on_loaded();
  void drop_if_forgotten(const std::string& id);

  std::int32_t partition_;
  journal::Writer writer_;
  std::map<ProducerId, std::set<std::string>> staging_;
  Host host_;
  std::map<std::string, HostedGroup> groups_;
  /// While it loads: the latest record of each group itself.
  std::map<std::string, StoredGroup> stored_;
  std::optional<journal::Loader> loader_;
};

}  // namespace faultline::group
