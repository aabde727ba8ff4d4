#include "core/zookeeper/server/watch_table.hpp"

#include "core/zookeeper/server/path.hpp"

namespace faultline::zookeeper {

void WatchTable::add(ConnectionId connection, Kind kind, const std::string& path) {
  watchers_[{kind, path}].insert(connection);
  watched_[connection].emplace(kind, path);
}

void WatchTable::forget(ConnectionId connection) {
  for (const Key& key : watched_[connection]) {
    const auto watchers = watchers_.find(key);
    watchers->second.erase(connection);
    if (watchers->second.empty()) watchers_.erase(watchers);
  }
  watched_.erase(connection);
}

std::vector<WatchTable::Firing> WatchTable::fire(const Op& op) {
  std::vector<Firing> firings;
  const auto announce = [&](WatchEvent::Type type, const std::string& path,
                            std::initializer_list<Kind> kinds) {
    std::set<ConnectionId> connections;
    for (const Kind kind : kinds) take({kind, path}, connections);
    for (const ConnectionId connection : connections) firings.push_back({connection, {type, path}});
  };
  using enum WatchEvent::Type;
  if (op.code == OpCode::set_data) announce(data_changed, op.path, {Kind::data});
  if (op.creates()) announce(created, op.path, {Kind::data});
  if (op.code == OpCode::remove) announce(deleted, op.path, {Kind::data, Kind::children});
  if (op.creates() || op.code == OpCode::remove) {
    announce(children_changed, std::string(parent_of(op.path)), {Kind::children});
  }
  return firings;
}

void WatchTable::take(const Key& key, std::set<ConnectionId>& into) {
  auto watchers = watchers_.extract(key);
  if (watchers.empty()) return;
  for (const ConnectionId connection : watchers.mapped()) watched_[connection].erase(key);
  into.merge(watchers.mapped());
}

Payload frame_of_event(WatchEvent event) {
  return frame_of(ReplyHeader{watch_event_xid, Zxid{-1}}, WatchNotification{std::move(event)});
}

}  // namespace faultline::zookeeper
