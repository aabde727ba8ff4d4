#pragma once

#include <map>

#include "core/wire/cluster.hpp"

/// The JSON files of Kafka's scripts. Whatever finds one wrong throws UsageError.
namespace faultline::cli {

using Assignments = std::map<TopicPartition, wire::BrokerIds>;

/// {"topics": [{"topic": "t"}]}
std::vector<std::string> read_topics_file(const std::string& path);

/// {"partitions": [{"topic": "t", "partition": 0}]}
std::vector<TopicPartition> read_partitions_file(const std::string& path);
/// The same, each with an "offset".
std::map<TopicPartition, Offset> read_offsets_file(const std::string& path);
/// The same, each with its "replicas".
Assignments read_assignments_file(const std::string& path);
std::string format_assignments(const Assignments& assignments);

}  // namespace faultline::cli
