#pragma once

#include <string>
#include <vector>

namespace faultline::client {

/// The entry to add a partition of `topic` to, in a request that lists partitions by topic. `name`
/// is the field that holds an entry's topic.
template <class Topic>
Topic& entry_for(std::vector<Topic>& topics, std::string Topic::* name, const std::string& topic) {
  if (topics.empty() || topics.back().*name != topic) topics.emplace_back().*name = topic;
  return topics.back();
}

}  // namespace faultline::client
