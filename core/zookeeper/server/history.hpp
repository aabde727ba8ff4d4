#pragma once

#include <deque>

#include "core/zookeeper/server/transaction.hpp"

namespace faultline::zookeeper {

/// The end of a server's transaction log, in memory: all that is not known to be committed, and
/// enough before it to bring a follower up to date without a snapshot.
class History {
 public:
  /// Starts at a snapshot. Keeps `window` committed transactions.
  History(Position start, std::size_t window) : start_(start), window_(window) {}

  Position committed() const { return position_after(committed_count_); }
  Position last() const { return position_after(transactions_.size()); }

  /// Refuses a transaction that is not beyond last().
  [[nodiscard]] bool append(Transaction transaction);
  /// Drops what follows `keep`. Refuses if `keep` is not in this history, or if that would drop a
  /// committed transaction.
  [[nodiscard]] bool truncate(Position keep);
  /// Commits the next transaction if it is at or before `limit`. It stays until the next call.
  const Transaction* commit_next(Zxid limit);

  /// A leader's plan for a follower whose log ends at `zxid`: the last position that they should
  /// share. That is `zxid` itself for a DIFF, and an earlier one for a TRUNC, where the follower
  /// has logged what this history never had. None calls for a SNAP.
  std::optional<Position> shared_with(Zxid zxid) const;
  std::vector<Transaction> after(Zxid zxid) const;

 private:
  Position position_after(std::size_t count) const {
    return count == 0 ? start_ : transactions_[count - 1].position;
  }
  std::size_t count_through(Zxid zxid) const;

  Position start_;
  std::size_t window_;
  std::deque<Transaction> transactions_;
  std::size_t committed_count_ = 0;
};

}  // namespace faultline::zookeeper
