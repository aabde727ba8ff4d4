#include "sim/disk/directory.hpp"

#include <algorithm>

namespace faultline::sim {

Node Node::find(std::string_view path) const {
  const Node* node = this;
  while (!path.empty()) {
    if (!node->directory) return {};
    const std::string_view name = path.substr(0, path.find('/'));
    path.remove_prefix(std::min(name.size() + 1, path.size()));
    if (name.empty() || name == ".") continue;
    const auto found = node->directory->entries().find(name);
    if (found == node->directory->entries().end()) return {};
    node = &found->second;
  }
  return *node;
}

void Node::walk(const std::function<void(const Node&)>& visit) const {
  visit(*this);
  if (!directory) return;
  for (const auto& [name, child] : directory->entries()) child.walk(visit);
}

Node Directory::entry(std::string_view name) const {
  const auto found = entries_.find(name);
  return found == entries_.end() ? Node() : found->second;
}

void Directory::create(std::string_view name, const Node& node) {
  make({.node = node, .to = std::string(name)});
}

void Directory::rename(std::string_view from, std::string_view to) {
  make({entry(from), std::string(from), std::string(to), entry(to)});
}

void Directory::remove(std::string_view name) {
  make({.node = entry(name), .from = std::string(name)});
}

void Directory::commit(std::uint64_t version) {
  for (; committed_ < version; ++committed_) {
    apply(unsynced_.front(), durable_);
    unsynced_.pop_front();
  }
}

void Directory::lose_power(Random& random) {
  for (const Change& change : unsynced_) {
    // A change cannot take a name whose holder only a lost change had moved out of the way.
    const auto holder = durable_.find(change.to);
    const bool possible = holder == durable_.end() || holder->second == change.replaced;
    if (!random.chance(0.5) || !possible) continue;
    // If an earlier rename was lost, the node is still under its former name.
    std::erase_if(durable_, [&](const auto& entry) { return entry.second == change.node; });
    if (!change.to.empty()) durable_[change.to] = change.node;
  }
  unsynced_.clear();
  entries_ = durable_;
}

void Directory::make(Change change) {
  apply(change, entries_);
  unsynced_.push_back(std::move(change));
}

void Directory::apply(const Change& change, Entries& entries) {
  entries.erase(change.from);
  if (!change.to.empty()) entries[change.to] = change.node;
}

}  // namespace faultline::sim
