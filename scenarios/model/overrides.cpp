#include "scenarios/model/overrides.hpp"

#include <algorithm>
#include <charconv>

#include "core/settings/text.hpp"
#include "scenarios/model/limits.hpp"
#include "scenarios/model/sections.hpp"

namespace faultline::scenario {
namespace {

/// Bare names that are keys of the format, with the part of a scenario that has them.
constexpr Named<std::string_view> bare_keys[] = {
    {"partitions", "topics"},  {"replication_factor", "topics"}, {"brokers", "cluster"},
    {"zookeepers", "cluster"}, {"behaves_like", "cluster"},      {"exactly_once", "pipelines"},
};

/// Where each owner's settings are given.
constexpr Named<SettingOwner> config_holders[] = {
    {"cluster", SettingOwner::broker},     {"cluster", SettingOwner::zookeeper},
    {"topics", SettingOwner::topic},       {"producers", SettingOwner::producer},
    {"groups", SettingOwner::consumer},    {"pipelines", SettingOwner::producer},
    {"pipelines", SettingOwner::consumer},
};

/// Removes `length` characters of a path, and the dot after them.
std::string_view take_step(std::string_view& path, std::size_t length) {
  const std::string_view step = path.substr(0, length);
  path.remove_prefix(step.size());
  if (path.starts_with('.')) path.remove_prefix(1);
  return step;
}

std::string_view take_step(std::string_view& path) {
  return take_step(path, path.find_first_of(".[", 1));
}

class Override {
 public:
  Override(std::string_view assignment, InputSource& source)
      : assignment_(assignment), source_(source) {
    const std::size_t equals = assignment.find('=');
    key_ = trim(assignment.substr(0, equals));
    if (equals == std::string_view::npos || key_.empty()) refuse("expected KEY=VALUE");
    if (key_.size() > 4 * limits::name_bytes) refuse("the key is too long");
    value_ = parse_value(trim(assignment.substr(equals + 1)));
    mark(value_);
  }

  void apply(JsonNode& root) const {
    std::string_view rest = key_;
    const std::string_view first = take_step(rest);
    if (std::ranges::count(top_level_keys, first) == 0) return set_bare_name(root);
    if (holds_named_parts(first) && !rest.empty()) return set_in_part(enter(root, first), rest);
    set_path(root, key_);
  }

 private:
  using Type = JsonNode::Type;

  std::string message(std::string_view problem) const {
    return fmt::format("{}: --set {}: {}", source_.name, assignment_, problem);
  }
  [[noreturn]] void refuse(std::string_view problem) const { throw BadInput{message(problem)}; }

  JsonNode parse_value(std::string_view text) const {
    auto parsed = parse_json(text);
    if (parsed) return std::move(*parsed);
    if (text.starts_with('[') || text.starts_with('{')) {
      refuse(parsed.error().where + ": " + parsed.error().problem);
    }
    return {.type = Type::string, .text = std::string(text)};
  }

  void mark(JsonNode& node) const {
    node.set_by = assignment_;
    for (JsonNode& child : node.children) mark(child);
  }

  void need_object(const JsonNode& node) const {
    if (node.type != Type::object) refuse(quote(node.key) + " is not an object");
  }

  /// The member of `parent` that a path goes through, made if need be.
  JsonNode& enter(JsonNode& parent, std::string_view key) const {
    need_object(parent);
    JsonNode& child = parent.member(key);
    if (child.type == Type::null) {
      child = {.type = Type::object, .key = child.key, .set_by = assignment_};
    } else if (key == "disk" && child.type == Type::string) {
      child.children = {{.type = Type::string, .text = child.text, .key = "preset"}};
      child.type = Type::object;
    }
    return child;
  }

  void put(JsonNode& parent, std::string_view key) const {
    need_object(parent);
    if (value_.type == Type::null) return parent.erase(key);
    parent.set(key, value_);
  }

  void put_setting(JsonNode& part, std::string_view setting) const {
    put(enter(part, "config"), setting);
    if (setting == "behaves.like") part.erase("behaves_like");
  }

  void set_path(JsonNode& node, std::string_view path) const {
    if (node.type == Type::list) return set_in_list(node, path);
    const std::string_view key = take_step(path);
    if (path.empty()) return put(node, key);
    if (key == "config") return put_setting(node, path);
    set_path(enter(node, key), path);
  }

  void set_in_list(JsonNode& list, std::string_view path) const {
    std::string_view step = take_step(path);
    if (step.starts_with('[') && step.ends_with(']')) step = step.substr(1, step.size() - 2);
    std::size_t index = SIZE_MAX;
    const auto read = std::from_chars(step.data(), step.data() + step.size(), index);
    if (read.ptr != step.data() + step.size() || index >= list.children.size()) {
      refuse(fmt::format("expected an index below {} after {}, found {}", list.children.size(),
                         quote(list.key), quote(step)));
    }
    if (!path.empty()) return set_path(list.children[index], path);
    if (value_.type == Type::null) {
      list.children.erase(list.children.begin() + static_cast<std::ptrdiff_t>(index));
    } else {
      list.children[index] = value_;
    }
  }

  /// `path` starts with the name of a topic, producer or group, which may hold dots itself.
  void set_in_part(JsonNode& parts, std::string_view path) const {
    need_object(parts);
    for (std::size_t end = path.size(); end != std::string_view::npos && end > 0;
         end = path.rfind('.', end - 1)) {
      if (parts.find(path.substr(0, end)) == nullptr) continue;
      const std::string_view name = take_step(path, end);
      return path.empty() ? put(parts, name) : set_path(parts.member(name), path);
    }
    if (value_.type == Type::object) return put(parts, path);
    std::vector<std::string_view> names;
    for (const JsonNode& part : parts.children) names.emplace_back(part.key);
    const std::string_view name = take_step(path);
    refuse(fmt::format("{} has no {}{}", parts.key, quote(name), suggestion(name, names)));
  }

  /// The cluster, or every topic, producer, group or pipeline.
  std::vector<JsonNode*> parts_under(JsonNode& root, std::string_view key) const {
    if (!holds_named_parts(key)) return {&enter(root, key)};
    std::vector<JsonNode*> parts;
    if (root.find(key) == nullptr) return parts;
    for (JsonNode& part : root.member(key).children) parts.push_back(&part);
    return parts;
  }

  static ClientDefaults library_under(const JsonNode& root, std::string_view key) {
    const JsonNode* parts = root.find(key);
    const auto uses_librdkafka = [](const JsonNode& part) {
      const JsonNode* defaults = part.find("defaults");
      return defaults != nullptr && defaults->text == "librdkafka";
    };
    return parts != nullptr && std::ranges::any_of(parts->children, uses_librdkafka)
               ? ClientDefaults::librdkafka
               : ClientDefaults::java;
  }

  void set_bare_name(JsonNode& root) const {
    if (const auto holder = value_in(bare_keys, key_)) {
      for (JsonNode* part : parts_under(root, *holder)) put(*part, key_);
      return;
    }
    refuse_if_ambiguous(root);
    bool applied = false;
    Standing best = Standing::unknown;
    for (const auto& [holder, owner] : config_holders) {
      const Standing standing = standing_of(key_, owner, library_under(root, holder));
      best = std::min(best, standing);
      if (standing != Standing::modelled) continue;
      for (JsonNode* part : parts_under(root, holder)) {
        put_setting(*part, key_);
        applied = true;
      }
    }
    if (best == Standing::unknown) refuse_unknown();
    if (applied) return;
    source_.warnings.push_back(message(best == Standing::modelled
                                           ? "the scenario has no client with this setting"
                                           : why_ignored(best)));
  }

  void refuse_if_ambiguous(const JsonNode& root) const {
    std::string_view server;
    std::string_view client;
    for (const auto& [holder, owner] : config_holders) {
      if (standing_of(key_, owner, library_under(root, holder)) > Standing::not_modelled) continue;
      const bool is_client = owner == SettingOwner::producer || owner == SettingOwner::consumer;
      std::string_view& side = is_client ? client : server;
      if (side.empty()) side = holder;
    }
    if (server.empty() || client.empty()) return;
    refuse(
        fmt::format("both clients and servers have this setting; give a path, such as "
                    "{0}.NAME.config.{1} or cluster.config.{1}",
                    client, key_));
  }

  [[noreturn]] void refuse_unknown() const {
    std::string_view rest = key_;
    const std::string_view first = take_step(rest);
    std::vector<std::string_view> names = names_in(bare_keys);
    for (const auto& holder : config_holders) {
      const auto known = known_settings(holder.value);
      names.insert(names.end(), known.begin(), known.end());
    }
    const std::string as_path =
        std::string(nearest_name(first, top_level_keys)).append(key_.substr(first.size()));
    names.emplace_back(as_path);
    refuse("unknown key or setting" + suggestion(key_, names));
  }

  std::string_view assignment_;
  InputSource& source_;
  std::string_view key_;
  JsonNode value_;
};

}  // namespace

void apply_override(JsonNode& root, std::string_view assignment, InputSource& source) {
  Override(assignment, source).apply(root);
}

}  // namespace faultline::scenario
