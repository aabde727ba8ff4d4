#include "core/log/identity.hpp"

#include "core/log/log_directory.hpp"
#include "core/log/text_table.hpp"
#include "core/runtime/files.hpp"
#include "core/settings/properties.hpp"

namespace faultline::log {
namespace {

std::string identity_path(const std::string& directory) { return directory + "/meta.properties"; }

/// Recovery would take these for logs of topics that are gone, and delete them.
std::optional<std::string> find_strangers(Disk& disk, const std::string& directory) {
  const auto names = disk.list(directory);
  if (!names) return std::nullopt;
  for (const std::string& name : *names) {
    if (!parse_directory_name(name) && !name.ends_with(removed_log_suffix)) continue;
    return fmt::format(
        "{} holds {} but no meta.properties; restore that file, or choose an empty directory",
        directory, name);
  }
  return std::nullopt;
}

}  // namespace

Result<std::optional<Identity>, std::string> read_identity(Disk& disk, const std::string& directory,
                                                           BrokerId broker) {
  const std::string path = identity_path(directory);
  const auto text = read_file(disk, path);
  if (!text && text.error() == std::errc::no_such_file_or_directory) {
    if (auto problem = find_strangers(disk, directory)) return *problem;
    return std::nullopt;
  }
  if (!text) return fmt::format("cannot read {}: {}", path, text.error().message());

  auto entries = parse_properties(text->text());
  int format = 0;
  if (!entries || !parse_natural((*entries)["faultline.format"], format)) {
    return fmt::format("{} was not written by Faultline; choose an empty directory", path);
  }
  if (format > directory_format) {
    return fmt::format(
        "{} has format {}, and this version of Faultline reads up to {}; run a newer version",
        directory, format, directory_format);
  }
  Identity identity{.cluster_id = (*entries)["cluster.id"]};
  if (identity.cluster_id.empty() ||
      !parse_natural((*entries)["broker.id"], identity.broker.value)) {
    return fmt::format("{} lacks its cluster.id or broker.id; restore it", path);
  }
  if (identity.broker != broker) {
    return fmt::format(
        "{} belongs to broker {}, not {}; set broker.id={} or choose another directory", directory,
        identity.broker, broker, identity.broker);
  }
  return identity;
}

Handle write_identity(Runtime& runtime, const std::string& directory, const Identity& identity,
                      Callback<std::error_code> done) {
  if (const auto error = runtime.disk().make_directory(directory)) {
    return runtime.clock().soon([error, done = std::move(done)]() mutable { done(error); });
  }
  const std::string text =
      fmt::format("version=0\nbroker.id={}\ncluster.id={}\nfaultline.format={}\n", identity.broker,
                  identity.cluster_id, directory_format);
  return replace_file(runtime, identity_path(directory), Bytes::copy_of(text), std::move(done));
}

}  // namespace faultline::log
