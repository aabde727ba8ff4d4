#include "core/runtime/files.hpp"

namespace faultline {
namespace {

Result<std::unique_ptr<File>> write_new_file(Disk& disk, const std::string& path, Payload content) {
  auto file = disk.open(path, OpenMode::replace);
  if (!file) return file;
  if (const auto error = (*file)->append(std::move(content))) return error;
  return file;
}

}  // namespace

Result<Bytes> read_file(Disk& disk, const std::string& path) {
  auto file = disk.open(path, OpenMode::existing);
  if (!file) return file.error();
  return (*file)->read(0, (*file)->size());
}

Handle replace_file(Runtime& runtime, const std::string& path, Payload content,
                    Callback<std::error_code> done) {
  Handle handle = done.handle();
  Disk& disk = runtime.disk();
  auto file = write_new_file(disk, path + ".tmp", std::move(content));
  if (!file) {
    auto report = [done = std::move(done), error = file.error()]() mutable { done(error); };
    runtime.clock().soon(std::move(report)).detach();
    return handle;
  }
  auto publish = [&disk, path, done = std::move(done)](std::error_code error) mutable {
    if (!done.pending()) return;
    if (!error) error = disk.rename(path + ".tmp", path);
    if (error) return done(error);
    disk.sync_directory(parent_directory(path), std::move(done)).detach();
  };
  (*file)->sync(std::move(publish)).detach();
  return handle;
}

std::string parent_directory(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  if (slash == std::string::npos) return ".";
  return path.substr(0, std::max<std::size_t>(slash, 1));
}

}  // namespace faultline
