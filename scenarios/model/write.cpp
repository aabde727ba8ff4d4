#include "scenarios/model/write.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "scenarios/model/replies.hpp"
#include "scenarios/model/units.hpp"

namespace faultline::scenario {
namespace {

constexpr std::size_t line_width = 100;

// clang-format off
/// One order serves every object of the format. Keys that are not here follow, alphabetically.
constexpr std::string_view key_order[] = {
    "$schema",
    "name", "description", "version", "trace_hash", "checksum", "defect", "seed", "duration",
    "settle", "at", "on", "within", "after", "kind", "point", "api", "error",
    "target", "from", "to",
    "cluster", "brokers", "zookeepers", "racks", "behaves_like", "disk", "network",
    "topic", "topics", "producers", "groups", "pipelines", "processes", "checks",
    "admin", "operations", "faults",
    "chaos", "expect", "partition", "partitions", "replication_factor", "assignment",
    "count", "consumers", "workers", "exactly_once", "rate", "over", "arrivals", "size", "min",
    "max", "weight", "keys", "key_skew", "tombstones",
    "compressibility", "process_time", "commit_every", "aborts", "start", "stop", "restart_every",
    "rack", "defaults", "one_way", "by", "probability", "latency", "for",
    "preset", "kinds", "targets", "every", "max_down"};
// clang-format on

bool is_container(const JsonNode& node) {
  return node.type == JsonNode::Type::list || node.type == JsonNode::Type::object;
}

std::vector<const JsonNode*> in_reading_order(const JsonNode& container) {
  std::multimap<const std::string_view*, const JsonNode*> ranked;
  for (const JsonNode& child : container.children) {
    ranked.emplace(
        holds_named_parts(container.key) ? key_order : std::ranges::find(key_order, child.key),
        &child);
  }
  std::vector<const JsonNode*> children;
  for (const auto& [rank, child] : ranked) children.push_back(child);
  return children;
}

std::string label_of(const JsonNode& container, const JsonNode& child) {
  return container.type == JsonNode::Type::object ? string_literal(child.key) + ": " : "";
}

/// `column` is where the value starts on its line.
std::string laid_out(const JsonNode& node, std::size_t depth, std::size_t column) {
  std::string line = on_one_line(node);
  const bool is_timeline = depth == 1 && (node.key == "faults" || node.key == "operations");
  const bool fits = depth > 0 && !is_timeline && column + line.size() < line_width;
  if (fits || node.children.empty()) return line;

  const std::string indent(2 * depth, ' ');
  std::string lines;
  for (const JsonNode* child : in_reading_order(node)) {
    const std::string lead = indent + "  " + label_of(node, *child);
    if (!lines.empty()) lines += ",\n";
    lines += lead;
    lines += is_timeline ? on_one_line(*child) : laid_out(*child, depth + 1, lead.size());
  }
  return fmt::format("{}\n{}\n{}{}", line.front(), lines, indent, line.back());
}

JsonNode json_targets(const std::vector<Target>& targets) {
  JsonNode list{.type = JsonNode::Type::list};
  for (const Target& target : targets) list.children.push_back(json_string(to_string(target)));
  return targets.size() == 1 ? list.children.front() : list;
}

void put_fault_values(JsonNode& object, const Fault& fault) {
  switch (fault.kind) {
    case FaultKind::clock_jump: return object.set("by", json_duration(fault.by));
    case FaultKind::network_partition:
      if (!fault.from.empty()) object.set("from", json_targets(fault.from));
      if (fault.one_way) object.set("one_way", {.type = JsonNode::Type::boolean, .text = "true"});
      return;
    case FaultKind::slow_network:
    case FaultKind::slow_disk: return object.set("latency", json_duration(fault.latency));
    case FaultKind::packet_loss: return object.set("probability", json_number(fault.probability));
    case FaultKind::perturb:
      object.set("point", json_string(fault.point));
      object.set("probability", json_number(fault.probability));
      return object.set("latency", json_duration(fault.latency));
    case FaultKind::error_response:
      object.set("error", json_string(wire::name(fault.error)));
      [[fallthrough]];
    case FaultKind::drop_response:
      if (fault.count) object.set("count", json_integer(*fault.count));
      return object.set("api", json_string(std::string(name_in(tappable_apis, fault.api))));
    default: return;
  }
}

}  // namespace

JsonNode json_string(std::string text) {
  return {.type = JsonNode::Type::string, .text = std::move(text)};
}

JsonNode json_number(double number) {
  return {.type = JsonNode::Type::number, .text = fmt::format("{}", number)};
}

JsonNode json_duration(Duration duration) {
  if (duration == forever) return json_string("forever");
  const bool has_fraction = std::chrono::abs(duration) > 1s && duration % 1s != 0s;
  std::string decimal = fmt::format("{}s", to_seconds(duration));
  if (has_fraction && parse_duration(decimal) == duration) return json_string(std::move(decimal));
  return json_string(format_duration(duration));
}

JsonNode to_json(const Fault& fault) {
  JsonNode object{.type = JsonNode::Type::object};
  object.set("at", json_duration(fault.at));
  object.set("kind", json_string(std::string(name(fault.kind))));
  object.set("target", json_targets(fault.targets));
  if (!is_instant(fault.kind)) object.set("for", json_duration(fault.lasts));
  if (fault.on) {
    object.set("on", json_string(to_string(*fault.on)));
    if (fault.after != 0s) object.set("after", json_duration(fault.after));
    if (fault.within != forever) object.set("within", json_duration(fault.within));
  }
  put_fault_values(object, fault);
  return object;
}

JsonNode to_json(const std::vector<Fault>& faults) {
  JsonNode list{.type = JsonNode::Type::list};
  for (const Fault& fault : faults) list.children.push_back(to_json(fault));
  return list;
}

std::string on_one_line(const JsonNode& node) {
  if (node.type == JsonNode::Type::null) return "null";
  if (node.type == JsonNode::Type::string) return string_literal(node.text);
  if (!is_container(node)) return node.text;
  std::string items;
  for (const JsonNode* child : in_reading_order(node)) {
    if (!items.empty()) items += ", ";
    items += label_of(node, *child) + on_one_line(*child);
  }
  if (node.type == JsonNode::Type::list) return "[" + items + "]";
  return items.empty() ? "{}" : "{ " + items + " }";
}

std::string format_json(const JsonNode& document) { return laid_out(document, 0, 0) + '\n'; }

}  // namespace faultline::scenario
