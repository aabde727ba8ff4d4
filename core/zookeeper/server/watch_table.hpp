#pragma once

#include <map>
#include <set>

#include "core/zookeeper/server/submission.hpp"

namespace faultline::zookeeper {

/// The watches that this server's connections have left.
class WatchTable {
 public:
  /// A data watch on a missing znode waits for its creation.
  enum class Kind { data, children };

  struct Firing {
    ConnectionId connection;
    WatchEvent event;
  };

  void add(ConnectionId connection, Kind kind, const std::string& path);
  void forget(ConnectionId connection);
  /// Removes and returns the watches that an applied op sets off.
  std::vector<Firing> fire(const Op& op);

 private:
  using Key = std::pair<Kind, std::string>;

  void take(const Key& key, std::set<ConnectionId>& into);

  std::map<Key, std::set<ConnectionId>> watchers_;
  std::map<ConnectionId, std::set<Key>> watched_;
};

Payload frame_of_event(WatchEvent event);

}  // namespace faultline::zookeeper
