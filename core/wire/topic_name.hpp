#pragma once

#include <cstddef>
#include <string_view>

namespace faultline::wire {

/// A topic's assignment is one znode, which has to stay under 1 MiB.
inline constexpr std::size_t max_topic_partitions = 20'000;
inline constexpr std::size_t max_topic_replicas = 100'000;

inline constexpr std::size_t max_topic_name_size = 249;

inline constexpr std::string_view topic_name_rule =
    "A topic name is 1 to 249 letters, digits, '.', '_' and '-', and is not \".\" or \"..\".";

constexpr bool is_legal_topic_name(std::string_view name) {
  constexpr std::string_view legal =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
  return !name.empty() && name.size() <= max_topic_name_size && name != "." && name != ".." &&
         name.find_first_not_of(legal) == std::string_view::npos;
}

}  // namespace faultline::wire
