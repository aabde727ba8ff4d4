#pragma once

#include <boost/container/deque.hpp>

#include <system_error>

#include "core/runtime/payload.hpp"
#include "core/runtime/result.hpp"

namespace faultline::host {

struct SharedRange;

/// What a connection has yet to hand to the kernel: slices, which leave in gathered writes, and
/// file ranges, which leave by sendfile.
class Outbox {
 public:
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  void push(const Payload& data);
  /// Writes until it is empty or the socket is full, which is no error.
  [[nodiscard]] std::error_code flush(int socket);

 private:
  Result<std::size_t> write_slices(int socket);
  Result<std::size_t> write_range(int socket, const SharedRange& range);
  void drop(std::size_t size);

  /// Boost's, which allocates nothing for a connection that never sends.
  boost::container::deque<Bytes> pieces_;
  std::size_t size_ = 0;
  std::size_t ranges_ = 0;
  /// How much has left of a range at the front.
  std::size_t range_sent_ = 0;
};

}  // namespace faultline::host
