#include "tools/cli/partition_file.hpp"

#include "scenarios/model/document.hpp"
#include "scenarios/model/text_file.hpp"
#include "tools/cli/tool_session.hpp"

namespace faultline::cli {
namespace {

using scenario::JsonNode;

/// A value in a file, and how to name it in a complaint.
class Value {
 public:
  Value(const JsonNode& node, std::string where) : node_(&node), where_(std::move(where)) {}

  bool has(std::string_view key) const { return node_->find(key) != nullptr; }
  Value at(std::string_view key) const {
    expect(JsonNode::Type::object, "an object");
    if (!has(key)) refuse(fmt::format("\"{}\" is missing", key));
    return {*node_->find(key), fmt::format("{}: {}", where_, key)};
  }
  std::vector<Value> items() const {
    expect(JsonNode::Type::list, "a list");
    if (node_->children.empty()) refuse("the list is empty");
    std::vector<Value> all;
    for (const JsonNode& item : node_->children) {
      all.emplace_back(item, scenario::path_to_item(where_, all.size()));
    }
    return all;
  }
  const std::string& text() const {
    expect(JsonNode::Type::string, "a string");
    return node_->text;
  }
  std::int64_t number(std::int64_t min, std::int64_t max = INT32_MAX) const {
    expect(JsonNode::Type::number, "a number");
    return parse_integer(where_, node_->text, min, max);
  }
  [[noreturn]] void refuse(std::string_view problem) const {
    throw UsageError(fmt::format("{}: {}", where_, problem));
  }

 private:
  void expect(JsonNode::Type type, std::string_view what) const {
    if (node_->type != type) refuse(fmt::format("expected {}", what));
  }

  const JsonNode* node_;
  std::string where_;
};

void for_each_item(const std::string& path, std::string_view list,
                   const std::function<void(const Value&)>& visit) {
  const auto text = scenario::read_text_file(path);
  if (!text) throw UsageError(text.error().message);
  const auto json = scenario::parse_json(*text);
  if (!json) {
    throw UsageError(fmt::format("{}: {}: {}", path, json.error().where, json.error().problem));
  }
  const Value file(*json, path);
  if (file.has("version")) file.at("version").number(1, 1);
  for (const Value& item : file.at(list).items()) visit(item);
}

template <class T>
std::map<TopicPartition, T> read_by_partition(const std::string& path, T (*read)(const Value&)) {
  std::map<TopicPartition, T> found;
  for_each_item(path, "partitions", [&](const Value& item) {
    const TopicPartition partition{checked_topic_name(item.at("topic").text()),
                                   static_cast<std::int32_t>(item.at("partition").number(0))};
    if (!found.emplace(partition, read(item)).second) {
      item.refuse(fmt::format("{} is named twice", partition));
    }
  });
  return found;
}

wire::BrokerIds read_replicas(const Value& item) {
  wire::BrokerIds replicas;
  for (const Value& id : item.at("replicas").items()) {
    const BrokerId replica(static_cast<std::int32_t>(id.number(0)));
    if (wire::contains(replicas, replica)) id.refuse("this broker is named twice");
    replicas.push_back(replica);
  }
  if (!item.has("log_dirs")) return replicas;
  for (const Value& directory : item.at("log_dirs").items()) {
    if (directory.text() != "any") directory.refuse("a broker has one directory, so give \"any\"");
  }
  return replicas;
}

}  // namespace

std::vector<std::string> read_topics_file(const std::string& path) {
  std::vector<std::string> topics;
  for_each_item(path, "topics", [&](const Value& item) {
    topics.push_back(checked_topic_name(item.at("topic").text()));
  });
  return topics;
}

std::vector<TopicPartition> read_partitions_file(const std::string& path) {
  std::vector<TopicPartition> partitions;
  for (const auto& entry : read_by_partition<bool>(path, [](const Value&) { return true; })) {
    partitions.push_back(entry.first);
  }
  return partitions;
}

std::map<TopicPartition, Offset> read_offsets_file(const std::string& path) {
  return read_by_partition<Offset>(
      path, [](const Value& item) { return Offset(item.at("offset").number(-1, INT64_MAX)); });
}

Assignments read_assignments_file(const std::string& path) {
  return read_by_partition(path, read_replicas);
}

std::string format_assignments(const Assignments& assignments) {
  std::string list;
  for (const auto& [name, replicas] : assignments) {
    list +=
        fmt::format(R"({}{{"topic":"{}","partition":{},"replicas":[{}]}})", list.empty() ? "" : ",",
                    name.topic, name.partition, format_brokers(replicas));
  }
  return fmt::format(R"({{"version":1,"partitions":[{}]}})", list);
}

}  // namespace faultline::cli
