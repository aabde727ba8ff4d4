#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/runtime/time.hpp"
#include "core/settings/names.hpp"
#include "scenarios/model/document.hpp"

// Typed access to a scenario's JSON, for the loader alone.

namespace faultline::scenario {

/// Thrown at the first mistake, so that reading is straight-line code. `load` makes it a value.
struct BadInput {
  std::string message;
};

/// The file that is being read.
struct InputSource {
  std::string name;
  std::vector<std::string> warnings;
  /// The files that it names, and that were read for it.
  std::vector<std::string> included;
};

/// A JSON value that knows where it stands. An accessor refuses a wrong type, unit or range.
class Input {
 public:
  Input(const JsonNode& node, std::string path, InputSource& source)
      : node_(&node), path_(std::move(path)), source_(&source) {}

  /// "FILE: PATH", and the --set that it came from, if any.
  std::string location() const;
  InputSource& source() const { return *source_; }
  [[noreturn]] void refuse(std::string_view problem) const;
  [[noreturn]] void expected(std::string_view what) const;
  void warn(std::string_view problem) const;

  bool is(JsonNode::Type type) const { return node_->type == type; }
  bool from_command_line() const { return !node_->set_by.empty(); }
  const std::string& key() const { return node_->key; }

  const std::string& text() const;
  /// A string, a number or a boolean, as text.
  const std::string& scalar() const;
  bool boolean() const;
  double number(double min, double max) const;
  std::uint64_t whole_number(std::uint64_t min, std::uint64_t max) const;
  std::int32_t count(std::int32_t min, std::int32_t max) const;
  Duration duration(Duration min = {}) const;
  std::int64_t bytes(std::int64_t min, std::int64_t max) const;
  std::int64_t bytes_per_second() const;

  /// Text that is among `names`; returns its index. `what` says what the names are names of.
  std::size_t one_of(std::string_view what, std::span<const std::string_view> names) const;
  template <class Table>
  auto choice(std::string_view what, const Table& table) const {
    return table[one_of(what, names_in(table))].value;
  }
  /// Refuses any of `planned`: words that the format reserves for features still to come.
  void refuse_planned(std::string_view word, std::initializer_list<std::string_view> planned) const;

  std::vector<Input> items() const;
  /// A list's items, of which there has to be one, or else the value itself.
  std::vector<Input> one_or_more() const;
  std::vector<Input> members() const;

  /// Refuses anything but an object whose keys are all among `keys`.
  void allow_keys(const std::vector<std::string_view>& keys,
                  std::initializer_list<std::string_view> planned = {}) const;
  std::optional<Input> find(std::string_view name) const;
  Input required(std::string_view name) const;
  /// The member, or else an empty object in its place.
  Input section(std::string_view name) const;

 private:
  void need_number() const;

  const JsonNode* node_;
  std::string path_;
  InputSource* source_;
};

}  // namespace faultline::scenario
