#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "scenarios/model/document.hpp"

namespace faultline::scenario {

class Input;

/// What a repro file says of the run that it was written from.
struct Stamp {
  std::string version;
  std::uint64_t trace_hash = 0;
  /// Whether something that bears on the run has been changed in the file since.
  bool edited = false;
};

/// Sets `version`, `trace_hash`, and the `checksum` by which an edit shows.
void put_stamp(JsonNode& document, std::string_view version, std::uint64_t trace_hash);

/// None if the document, which `input` reads, has no `trace_hash`. Throws BadInput.
std::optional<Stamp> read_stamp(const JsonNode& document, const Input& input);

/// Covers all of a scenario but its name, description and stamp, and ignores layout and comments.
std::uint64_t checksum_of(JsonNode document);

/// Sixteen hexadecimal digits, and the reverse, which throws BadInput.
std::string hash_text(std::uint64_t hash);
std::uint64_t read_hash(const Input& input);

}  // namespace faultline::scenario
