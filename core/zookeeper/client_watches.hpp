#pragma once

#include <set>

#include "core/zookeeper/protocol.hpp"

namespace faultline::zookeeper {

/// The watches that a session has left and that have not fired. Servers forget them with the
/// connection, so the client keeps this list to set them again.
class ClientWatches {
 public:
  /// Notes the watch that a read which asked for one has left, given how it was answered.
  void add(OpCode read, Error outcome, std::string path);
  /// Removes the watches that `event` fires, and says whether there were any.
  bool fire(const WatchEvent& event);
  /// Requests that set them all again, each of a size that servers accept.
  std::vector<SetWatches> renewals(Zxid last_seen) const;

 private:
  std::set<std::string> data_;
  std::set<std::string> existence_;
  std::set<std::string> children_;
};

}  // namespace faultline::zookeeper
