#include "core/zookeeper/server/history.hpp"

#include <algorithm>

namespace faultline::zookeeper {

bool History::append(Transaction transaction) {
  if (transaction.zxid() <= last().zxid) return false;
  transactions_.push_back(std::move(transaction));
  return true;
}

bool History::truncate(Position keep) {
  const std::size_t count = count_through(keep.zxid);
  if (count < committed_count_ || position_after(count) != keep) return false;
  transactions_.resize(count);
  return true;
}

const Transaction* History::commit_next(Zxid limit) {
  for (; committed_count_ > window_; --committed_count_) {
    start_ = transactions_.front().position;
    transactions_.pop_front();
  }
  if (committed_count_ == transactions_.size()) return nullptr;
  if (transactions_[committed_count_].zxid() > limit) return nullptr;
  return &transactions_[committed_count_++];
}

std::optional<Position> History::shared_with(Zxid zxid) const {
  if (zxid < start_.zxid) return std::nullopt;
  return position_after(count_through(zxid));
}

std::vector<Transaction> History::after(Zxid zxid) const {
  return {transactions_.begin() + static_cast<std::ptrdiff_t>(count_through(zxid)),
          transactions_.end()};
}

std::size_t History::count_through(Zxid zxid) const {
  const auto is_through = [&](const Transaction& logged) { return logged.zxid() <= zxid; };
  return std::partition_point(transactions_.begin(), transactions_.end(), is_through) -
         transactions_.begin();
}

}  // namespace faultline::zookeeper
