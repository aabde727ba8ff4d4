#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/group/hosted_group.hpp"
#include "core/group/journal_loader.hpp"

namespace faultline::group {

/// The groups of one journal partition, for as long as this broker leads it.
class Shard {
 public:
  /// Starts to load them.
  Shard(Runtime& runtime, BrokerId broker, const GroupSettings& settings, Journal& journal,
        std::int32_t partition);

  bool loading() const { return loader_.has_value(); }
  const std::map<std::string, HostedGroup>& groups() const { return groups_; }
  HostedGroup* find(const std::string& id);
  HostedGroup& find_or_create(const std::string& id);

  /// `done` may run at once.
  void erase(const std::string& id, Callback<wire::ErrorCode> done);
  void expire_offsets();
  /// Answers all that waits. Only destruction may follow.
  void resign();

 private:
  void on_loaded(LoadedGroups& loaded);
  void drop_if_forgotten(const std::string& id);

  std::int32_t partition_;
  JournalWriter writer_;
  Host host_;
  std::map<std::string, HostedGroup> groups_;
  std::optional<JournalLoader> loader_;
};

}  // namespace faultline::group
