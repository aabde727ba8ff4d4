#include "core/runtime/files.hpp"
#include "core/settings/text.hpp"
#include "tools/api/life.hpp"

namespace faultline {
namespace {

std::string path_of(const api::Life& life, const std::string& name) {
  constexpr std::string_view forbidden("/\0", 2);
  if (name.empty() || name == "." || name == ".." || name.find_first_of(forbidden) != name.npos) {
    throw std::invalid_argument(quote(name) + " is not the name of a file");
  }
  // A real file system stops at 255, and replace() adds to the name.
  if (name.size() > 250) throw std::invalid_argument("a file's name has at most 250 bytes");
  const std::string& directory = life.setting().directory;
  return directory + (directory.ends_with('/') ? "" : "/") + name;
}

void throw_if(std::error_code error, std::string_view verb, const std::string& name) {
  if (error) throw std::system_error(error, fmt::format("cannot {} {}", verb, quote(name)));
}

template <class T>
T or_throw(Result<T> result, std::string_view verb, const std::string& name) {
  if (!result) throw_if(result.error(), verb, name);
  return std::move(*result);
}

/// What follows a step on a file: the sync of its directory, and then `answer`.
Callback<std::error_code> then_sync_names(api::Life& life, Callback<std::error_code> answer) {
  return [&life, answer = std::move(answer)](std::error_code error) mutable {
    if (error) return answer(error);
    Disk& disk = life.runtime().disk();
    life.await_disk(disk.sync_directory(life.setting().directory, std::move(answer)));
  };
}

}  // namespace

std::vector<std::string> Storage::list() {
  const std::string& directory = life_.setting().directory;
  std::vector<std::string> names;
  life_.touch_disk([&](Disk& disk) { names = or_throw(disk.list(directory), "list", directory); });
  return names;
}

std::optional<std::string> Storage::read(const std::string& name) {
  const std::string path = path_of(life_, name);
  std::optional<std::string> content;
  life_.touch_disk([&](Disk& disk) {
    auto bytes = read_file(disk, path);
    if (!bytes && bytes.error() == std::errc::no_such_file_or_directory) return;
    content = or_throw(std::move(bytes), "read", name).text();
  });
  return content;
}

void Storage::append(const std::string& name, std::string_view data) {
  const std::string path = path_of(life_, name);
  life_.touch_disk([&](Disk& disk) {
    const auto file = or_throw(disk.open(path, OpenMode::create), "open", name);
    if (!data.empty()) throw_if(file->append(Bytes::copy_of(data)), "append to", name);
  });
}

void Storage::truncate(const std::string& name, std::uint64_t size) {
  const std::string path = path_of(life_, name);
  life_.touch_disk([&](Disk& disk) {
    const auto file = or_throw(disk.open(path, OpenMode::existing), "open", name);
    if (size > file->size()) {
      throw std::invalid_argument(fmt::format("{} has fewer than {} bytes", quote(name), size));
    }
    throw_if(file->truncate(size), "truncate", name);
  });
}

void Storage::rename(const std::string& from, const std::string& to) {
  const std::string old_path = path_of(life_, from);
  const std::string new_path = path_of(life_, to);
  life_.touch_disk([&](Disk& disk) { throw_if(disk.rename(old_path, new_path), "rename", from); });
}

void Storage::sync(const std::string& name, Done done) {
  const std::string path = path_of(life_, name);
  life_.touch_disk([&](Disk& disk) {
    auto next = then_sync_names(life_, life_.disk_answer(std::move(done)));
    const auto file = disk.open(path, OpenMode::existing);
    if (file) return life_.await_disk((*file)->sync(std::move(next)));
    life_.await_disk(life_.runtime().clock().soon(
        [next = std::move(next), error = file.error()]() mutable { next(error); }));
  });
}

void Storage::replace(const std::string& name, std::string_view content, Done done) {
  const std::string path = path_of(life_, name);
  life_.touch_disk([&](Disk& /*disk*/) {
    auto answer = life_.disk_answer(std::move(done), name);
    life_.await_disk(
        replace_file(life_.runtime(), path, Bytes::copy_of(content), std::move(answer)));
  });
}

void Storage::remove(const std::string& name, Done done) {
  const std::string path = path_of(life_, name);
  life_.touch_disk([&](Disk& disk) {
    life_.await_disk(disk.remove(path, then_sync_names(life_, life_.disk_answer(std::move(done)))));
  });
}

}  // namespace faultline
