#pragma once

#include <sys/uio.h>

#include <boost/container/static_vector.hpp>

#include "core/runtime/bytes.hpp"

namespace faultline::host {

/// The slices that one system call writes.
using Gather = boost::container::static_vector<iovec, 128>;

/// Takes pieces from the front until one is a file range, or there is no more room.
template <class Pieces>
Gather gather(const Pieces& pieces) {
  Gather slices;
  for (const Bytes& piece : pieces) {
    if (piece.empty() || slices.size() == Gather::capacity()) break;
    slices.push_back({const_cast<std::uint8_t*>(piece.data()), piece.size()});
  }
  return slices;
}

}  // namespace faultline::host
