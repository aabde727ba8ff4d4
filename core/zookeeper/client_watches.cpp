#include "core/zookeeper/client_watches.hpp"

namespace faultline::zookeeper {

void ClientWatches::add(OpCode read, Error outcome, std::string path) {
  if (outcome == Error::ok) {
    (read == OpCode::get_children ? children_ : data_).insert(std::move(path));
  } else if (outcome == Error::no_node && read == OpCode::exists) {
    existence_.insert(std::move(path));
  }
}

bool ClientWatches::fire(const WatchEvent& event) {
  std::size_t fired = 0;
  if (event.type != WatchEvent::Type::children_changed) {
    fired += data_.erase(event.path);
    fired += existence_.erase(event.path);
  }
  if (event.type == WatchEvent::Type::children_changed || event.type == WatchEvent::Type::deleted) {
    fired += children_.erase(event.path);
  }
  return fired > 0;
}

std::vector<SetWatches> ClientWatches::renewals(Zxid last_seen) const {
  constexpr std::size_t request_bytes = 128 * 1024;
  std::vector<SetWatches> requests;
  std::size_t bytes = request_bytes;
  const auto renew = [&](const std::set<std::string>& paths, auto list) {
    for (const std::string& path : paths) {
      if (bytes >= request_bytes) {
        requests.push_back({.last_seen = last_seen});
        bytes = 0;
      }
      (requests.back().*list).push_back(path);
      bytes += sizeof(std::int32_t) + path.size();
    }
  };
  renew(data_, &SetWatches::data);
  renew(existence_, &SetWatches::existence);
  renew(children_, &SetWatches::children);
  return requests;
}

}  // namespace faultline::zookeeper
