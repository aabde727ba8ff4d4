#include "scenarios/model/stamp.hpp"

#include <charconv>

#include "core/runtime/random.hpp"
#include "scenarios/model/input.hpp"
#include "scenarios/model/write.hpp"

namespace faultline::scenario {

void put_stamp(JsonNode& document, std::string_view version, std::uint64_t trace_hash) {
  document.set("version", json_string(std::string(version)));
  document.set("trace_hash", json_string(hash_text(trace_hash)));
  document.set("checksum", json_string(hash_text(checksum_of(document))));
}

std::optional<Stamp> read_stamp(const JsonNode& document, const Input& input) {
  const auto trace_hash = input.find("trace_hash");
  if (!trace_hash) return std::nullopt;
  const auto checksum = input.find("checksum");
  return Stamp{.version = input.required("version").text(),
               .trace_hash = read_hash(*trace_hash),
               .edited = checksum && read_hash(*checksum) != checksum_of(document)};
}

std::uint64_t checksum_of(JsonNode document) {
  for (const char* key : {"$schema", "name", "description", "version", "trace_hash", "checksum"}) {
    document.erase(key);
  }
  return Random(0).stream(format_json(document))();
}

std::string hash_text(std::uint64_t hash) { return fmt::format("{:016x}", hash); }

std::uint64_t read_hash(const Input& input) {
  const std::string& text = input.text();
  const char* const end = text.data() + text.size();
  std::uint64_t hash = 0;
  if (text.size() != 16 || std::from_chars(text.data(), end, hash, 16).ptr != end) {
    input.expected("16 hexadecimal digits");
  }
  return hash;
}

}  // namespace faultline::scenario
