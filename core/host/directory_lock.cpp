#include "core/host/directory_lock.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>

#include "core/host/paths.hpp"

namespace faultline::host {
namespace {

constexpr struct flock whole_file = {.l_type = F_WRLCK, .l_whence = SEEK_SET};

std::string holder_of(const Descriptor& file) {
  struct flock lock = whole_file;
  // The holder has no id here if it runs in another container.
  if (::fcntl(file.number(), F_GETLK, &lock) < 0 || lock.l_pid <= 0) return "another process";
  const std::string path = fmt::format("/proc/{}/comm", lock.l_pid);
  const Descriptor command(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 64> line{};
  const ssize_t size = ::read(command.number(), line.data(), line.size());
  if (size <= 1) return fmt::format("process {}", lock.l_pid);
  return fmt::format("process {} ({})", lock.l_pid, std::string_view(line.data(), size - 1));
}

}  // namespace

Result<DirectoryLock, std::string> DirectoryLock::acquire(const std::string& directory) {
  const auto failure = [&](std::error_code error) {
    return fmt::format("cannot lock the data directory {}: {}", directory, error.message());
  };
  if (const auto error = make_directories(directory)) return failure(error);
  Descriptor file(::open((directory + "/.lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!file) return failure(last_error());
  const std::error_code error = error_of(::fcntl(file.number(), F_SETLK, &whole_file));
  if (!error) return DirectoryLock(std::move(file));
  if (!would_block(error) && error != std::errc::permission_denied) return failure(error);
  return fmt::format("the data directory {} is in use by {}; stop it, or choose another directory",
                     directory, holder_of(file));
}

}  // namespace faultline::host
