#pragma once

#include <system_error>
#include <utility>

namespace faultline::host {

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  /// Takes what a system call returned, which is negative if it failed.
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    const Descriptor replaced(std::exchange(number_, other.release()));
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  int number() const { return number_; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_ = -1;
};

/// errno, as an error that compares with std::errc.
std::error_code last_error();

/// The error of a system call that returned `result`, if that is negative.
inline std::error_code error_of(long result) {
  return result < 0 ? last_error() : std::error_code();
}

inline bool would_block(std::error_code error) {
  return error == std::errc::resource_unavailable_try_again;
}

}  // namespace faultline::host
