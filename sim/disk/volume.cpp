#include "sim/disk/volume.hpp"

#include <algorithm>

#include "core/runtime/files.hpp"

namespace faultline::sim {
namespace {

/// Linux's dirty_expire_centisecs, dirty_background_ratio and dirty_ratio.
constexpr Duration write_back_delay = 30s;
constexpr std::uint64_t write_back_one_in = 10;
constexpr std::uint64_t throttle_one_in = 5;

constexpr std::uint64_t directory_block_bytes = 4096;

std::string base_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

Node new_directory() { return {.directory = std::make_shared<Directory>()}; }

std::error_code missing_file() {
  return std::make_error_code(std::errc::no_such_file_or_directory);
}

/// Has `done` called on `loop` when it is told the outcome.
Volume::Done answer_on(Loop& loop, const Scheduler& scheduler, Volume::Done done) {
  return [&loop, &scheduler, done = std::move(done)](std::error_code error) mutable {
    if (!done.pending()) return;
    loop.post(scheduler.now(), [done = std::move(done), error]() mutable { done(error); }).detach();
  };
}

}  // namespace

Volume::Volume(Scheduler& scheduler, const DiskProfile& profile, DriveQueues* shared, Random random)
    : scheduler_(scheduler),
      profile_(profile),
      random_(random),
      root_(new_directory()),
      device_(profile, shared),
      cache_(profile.cache_size),
      write_back_(scheduler, [this] { write_back(); }),
      completions_(scheduler, "a disk") {}

template <class Finish>
void Volume::complete_at(Time time, Loop& loop, Done done, Finish finish) {
  Done answer = answer_on(loop, scheduler_, std::move(done));
  completions_
      .at(time,
          [answer = std::move(answer), finish = std::move(finish)]() mutable { answer(finish()); })
      .detach();
}

Result<std::vector<std::string>> Volume::list(std::string_view directory) const {
  const Node node = find(directory);
  if (!node) return missing_file();
  if (!node.directory) return std::make_error_code(std::errc::not_a_directory);
  std::vector<std::string> names;
  for (const auto& [name, child] : node.directory->entries()) names.push_back(name);
  return names;
}

Result<Volume::FileRef> Volume::open(const std::string& path, OpenMode mode) {
  Node node = find(path);
  if (node.directory) return std::make_error_code(std::errc::is_a_directory);
  if (!node && mode == OpenMode::existing) return missing_file();
  std::error_code error;
  if (!node) {
    node.file = std::make_shared<Inode>();
    error = create(path, node);
  } else if (mode == OpenMode::replace) {
    error = truncate(*node.file, 0);
  }
  if (error) return error;
  return node.file;
}

std::error_code Volume::make_directory(const std::string& path) {
  if (const Node node = find(path)) {
    return node.directory ? std::error_code() : std::make_error_code(std::errc::file_exists);
  }
  if (const auto error = make_directory(parent_directory(path))) return error;
  return find(path) ? std::error_code() : create(path, new_directory());
}

std::error_code Volume::rename(const std::string& from, const std::string& to) {
  if (const auto error = device_error()) return error;
  const Node moved = find(from);
  const Node replaced = find(to);
  const Node parent = find(parent_directory(from));
  if (!moved) return missing_file();
  if (parent != find(parent_directory(to))) {
    return std::make_error_code(std::errc::cross_device_link);
  }
  if (moved == replaced) return {};
  if (replaced.directory) return std::make_error_code(std::errc::is_a_directory);
  if (replaced.file && moved.directory) return std::make_error_code(std::errc::not_a_directory);
  if (replaced.file) release_space(*replaced.file);
  parent.directory->rename(base_name(from), base_name(to));
  write_back_later();
  return {};
}

void Volume::remove(Loop& loop, const std::string& path, Done done) {
  const Time time = device_.read(loop.time(), directory_block_bytes);
  complete_at(time, loop, std::move(done), [this, &loop, path] {
    // The worker thread that does this dies with its process.
    if (!device_error() && !loop.fenced() && find(path)) {
      unlink(*find(parent_directory(path)).directory, base_name(path));
      write_back_later();
    }
    return device_error();
  });
}

void Volume::sync_directory(Loop& loop, const std::string& path, Done done) {
  const auto directory = find(path).directory;
  if (!directory) return complete_at(loop.time(), loop, std::move(done), &missing_file);
  const Time time =
      device_.write_durably(loop.time(), directory->dirty() ? directory_block_bytes : 0);
  complete_at(time, loop, std::move(done), [this, directory, version = directory->version()] {
    if (!device_error()) directory->commit(version);
    return device_error();
  });
}

std::error_code Volume::append(Loop& loop, Inode& file, Payload data) {
  if (const auto error = device_error()) return error;
  const bool fits = data.size() <= free_bytes();
  if (!fits) data = data.take(free_bytes());
  scheduler_.trace().add(data);
  file.append(data, loop.time());
  cache_.admit(file, file.size() - data.size(), data.size());
  if (file.linked) used_bytes_ += data.size();
  bytes_appended_ += data.size();
  unflushed_bytes_ += data.size();
  write_back_later();
  if (unflushed_bytes_ > profile_.cache_size / write_back_one_in) write_back();
  if (unflushed_bytes_ + flushing_bytes_ > profile_.cache_size / throttle_one_in) {
    loop.block_until(loop.time() + device_.pace(data.size()));
  }
  return fits ? std::error_code() : std::make_error_code(std::errc::no_space_on_device);
}

std::error_code Volume::truncate(Inode& file, std::uint64_t size) {
  if (const auto error = device_error()) return error;
  scheduler_.trace().add(size);
  if (file.linked) used_bytes_ = used_bytes_ - file.size() + size;
  file.truncate(size);
  write_back_later();
  return {};
}

Result<Payload> Volume::read(Loop& loop, Inode& file, std::uint64_t position, std::size_t size) {
  if (const std::uint64_t missing = cache_.missing_bytes(file, position, size); missing > 0) {
    loop.block_until(device_.read(loop.time(), missing));
    if (const auto error = device_error()) return error;
    cache_.admit(file, position, size);
  }
  return file.content().slice(position, size);
}

void Volume::prefetch(Loop& loop, const FileRef& file, std::uint64_t position, std::size_t size,
                      Done done) {
  const std::uint64_t missing = cache_.missing_bytes(*file, position, size);
  const Time time = missing == 0 ? loop.time() : device_.read(loop.time(), missing);
  complete_at(time, loop, std::move(done), [this, file, position, size, missing] {
    if (missing == 0) return std::error_code();
    if (!device_error()) cache_.admit(*file, position, size);
    return device_error();
  });
}

void Volume::sync(Loop& loop, const FileRef& file, Done done) {
  Done answer = answer_on(loop, scheduler_, std::move(done));
  flush(loop.time(), file, Inode::FlushOutcome::dropped, std::move(answer));
}

void Volume::lose_power() {
  completions_.clear();
  write_back_.disarm();
  device_.drop_queues(scheduler_.now());
  cache_.clear();
  used_bytes_ = unflushed_bytes_ = flushing_bytes_ = 0;
  root_.walk([&](const Node& node) {
    if (node.directory) return node.directory->lose_power(random_);
    node.file->lose_power(random_);
    node.file->linked = true;
    used_bytes_ += node.file->size();
  });
}

void Volume::wipe() {
  root_ = new_directory();
  lose_power();
}

void Volume::corrupt(Inode& file, std::uint64_t position, std::uint8_t mask) {
  root_.walk([](const Node& node) {
    node.file ? node.file->write_through() : node.directory->commit(node.directory->version());
  });
  unflushed_bytes_ = 0;
  scheduler_.trace().add(position);
  file.rot(position, mask);
  file.cached_until.clear();
}

Fault Volume::slow_down(Duration latency) {
  device_.added_latency += latency;
  return Fault([this, latency] { device_.added_latency -= latency; });
}

Fault Volume::fill() {
  ++full_faults_;
  return Fault([this] { --full_faults_; });
}

Fault Volume::break_down() {
  ++error_faults_;
  return Fault([this] { --error_faults_; });
}

std::error_code Volume::device_error() const {
  return error_faults_ > 0 ? std::make_error_code(std::errc::io_error) : std::error_code();
}

std::uint64_t Volume::free_bytes() const {
  return full_faults_ > 0 ? 0 : profile_.capacity - std::min(used_bytes_, profile_.capacity);
}

std::error_code Volume::create(const std::string& path, const Node& node) {
  const Node parent = find(parent_directory(path));
  if (!parent.directory) return missing_file();
  if (const auto error = device_error()) return error;
  if (free_bytes() == 0) return std::make_error_code(std::errc::no_space_on_device);
  parent.directory->create(base_name(path), node);
  write_back_later();
  return {};
}

/// Entry by entry, so that a power loss can bring back any part of a directory.
void Volume::unlink(Directory& parent, const std::string& name) {
  const Node node = parent.entry(name);
  if (node.file) release_space(*node.file);
  while (node.directory && !node.directory->entries().empty()) {
    unlink(*node.directory, std::string(node.directory->entries().begin()->first));
  }
  parent.remove(name);
}

void Volume::release_space(Inode& file) {
  file.linked = false;
  used_bytes_ -= file.size();
}

void Volume::flush(Time at, const FileRef& file, Inode::FlushOutcome on_error, Done done) {
  const std::uint64_t bytes = file->unflushed_bytes();
  unflushed_bytes_ -= std::min(bytes, unflushed_bytes_);
  flushing_bytes_ += bytes;
  file->begin_flush();
  auto finish = [this, file, bytes, on_error, done = std::move(done)]() mutable {
    flushing_bytes_ -= bytes;
    file->end_flush(device_error() ? on_error : Inode::FlushOutcome::written);
    if (file->dirty()) write_back_later();
    done(device_error());
  };
  completions_.at(device_.write_durably(at, bytes), std::move(finish)).detach();
}

void Volume::write_back_later() {
  if (!write_back_.armed()) write_back_.arm(scheduler_.now() + write_back_delay);
}

/// Nobody would hear of a failure here, so it leaves things dirty for the next round.
void Volume::write_back() {
  root_.walk([&](const Node& node) {
    if (node.file && node.file->dirty()) {
      flush(scheduler_.now(), node.file, Inode::FlushOutcome::postponed, {});
    } else if (node.directory && node.directory->dirty()) {
      auto finish = [this, directory = node.directory, version = node.directory->version()] {
        device_error() ? write_back_later() : directory->commit(version);
      };
      const Time time = device_.write_durably(scheduler_.now(), directory_block_bytes);
      completions_.at(time, finish).detach();
    }
  });
  unflushed_bytes_ = 0;
}

}  // namespace faultline::sim
