#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "sim/disk/inode.hpp"

namespace faultline::sim {

class Directory;

/// What a name stands for: a file, a directory, or nothing.
struct Node {
  std::shared_ptr<Inode> file;
  std::shared_ptr<Directory> directory;

  explicit operator bool() const { return file || directory; }
  friend bool operator==(const Node&, const Node&) = default;

  /// Follows a path down from here.
  Node find(std::string_view path) const;
  /// Visits this node, then all below it. `visit` may change the directory that it is given.
  void walk(const std::function<void(const Node&)>& visit) const;
};

/// Names as processes see them, and the changes to them that have not reached the platter.
class Directory {
 public:
  using Entries = std::map<std::string, Node, std::less<>>;

  const Entries& entries() const { return entries_; }
  Node entry(std::string_view name) const;

  void create(std::string_view name, const Node& node);
  /// Replaces whatever is at `to`.
  void rename(std::string_view from, std::string_view to);
  void remove(std::string_view name);

  bool dirty() const { return !unsynced_.empty(); }
  /// Counts changes. Passing it to commit() makes those so far durable.
  std::uint64_t version() const { return committed_ + unsynced_.size(); }
  void commit(std::uint64_t version);
  /// Keeps or undoes each change that is not durable.
  void lose_power(Random& random);

 private:
  struct Change {
    Node node;
    /// Empty for a creation, and for a removal.
    std::string from;
    std::string to;
    Node replaced;
  };

  void make(Change change);
  static void apply(const Change& change, Entries& entries);

  Entries entries_;
  Entries durable_;
  std::deque<Change> unsynced_;
  std::uint64_t committed_ = 0;
};

}  // namespace faultline::sim
