#include "core/log/salvage.hpp"

namespace faultline::log {
namespace {

constexpr std::size_t salvage_chunk_bytes = 1 << 20;

std::string damage_note_path(const LogDirectory& directory) {
  return directory.path() + "/damage-found";
}

}  // namespace

void note_damage(Storage& storage, const LogDirectory& directory) {
  storage.check(storage.disk().open(damage_note_path(directory), OpenMode::create));
}

bool take_note_of_damage(Storage& storage, const LogDirectory& directory) {
  const bool noted = storage.disk().exists(damage_note_path(directory));
  if (noted) storage.remove_in_background(damage_note_path(directory));
  return noted;
}

void set_aside(Storage& storage, const LogDirectory& directory, Segment& segment,
               std::uint64_t position, Offset first) {
  File& source = segment.file();
  if (position == source.size()) return;
  const std::string path =
      fmt::format("{}/{:020}.{}.damaged", directory.path(), first.value,
                  storage.runtime().clock().wall_time().time_since_epoch().count());
  const auto copy = storage.disk().open(path, OpenMode::replace);
  if (!storage.check(copy)) return;
  for (; position < source.size(); position += salvage_chunk_bytes) {
    const auto bytes = source.read(position, salvage_chunk_bytes);
    if (!storage.check(bytes) || !storage.check((*copy)->append(*bytes))) return;
  }
  (*copy)->sync([](std::error_code) {}).detach();
  storage.runtime().log(LogLevel::warning, "what is cut from the log is kept in {}", path);
}

}  // namespace faultline::log
