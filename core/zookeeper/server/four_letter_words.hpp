#pragma once

#include <optional>
#include <string>

#include "core/zookeeper/types.hpp"

namespace faultline::zookeeper {

/// What a server that is part of a quorum says of itself.
struct ServerStatus {
  /// "standalone", "leader" or "follower".
  std::string_view mode;
  Zxid zxid;
  std::size_t node_count = 0;
};

/// The answer to the first four bytes of a connection. None if they are not a word, which no size
/// of a request can be mistaken for.
std::optional<std::string> answer_word(std::string_view word,
                                       const std::optional<ServerStatus>& status);

}  // namespace faultline::zookeeper
