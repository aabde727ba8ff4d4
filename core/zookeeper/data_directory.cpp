#include "core/zookeeper/data_directory.hpp"

#include "core/zookeeper/server/file_format.hpp"

namespace faultline::zookeeper {

std::optional<std::string> find_foreign_data(Disk& disk, const std::string& directory) {
  const auto names = disk.list(directory);
  if (!names) return std::nullopt;
  std::string newest_snapshot;
  for (const std::string& name : *names) {
    if (name == "version-2") {
      return fmt::format(
          "{} holds Apache ZooKeeper's data, which Faultline cannot read; choose an empty "
          "directory",
          directory);
    }
    if (name.starts_with("snapshot.") && !name.ends_with(".tmp")) newest_snapshot = name;
  }
  if (newest_snapshot.empty()) return std::nullopt;

  const std::string path = directory + '/' + newest_snapshot;
  const auto file = disk.open(path, OpenMode::existing);
  if (!file) return std::nullopt;
  const auto header = (*file)->read(0, file_header(FileKind::snapshot).size());
  if (!header) return std::nullopt;
  const auto records = read_records(*header, FileKind::snapshot);
  if (records) return std::nullopt;
  return fmt::format("cannot use {}: {}", path, records.error());
}

}  // namespace faultline::zookeeper
