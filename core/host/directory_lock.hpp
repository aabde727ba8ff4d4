#pragma once

#include <string>

#include "core/host/descriptor.hpp"
#include "core/runtime/result.hpp"

namespace faultline::host {

/// Keeps other processes out of a data directory until it is dropped or this process dies. It is a
/// lock on the file ".lock" there, of the kind that Apache Kafka takes and respects.
class DirectoryLock {
 public:
  /// Makes the directory if it is missing. The error is a sentence that names the directory and,
  /// if it is in use, the process that holds it.
  static Result<DirectoryLock, std::string> acquire(const std::string& directory);

 private:
  explicit DirectoryLock(Descriptor file) : file_(std::move(file)) {}

  Descriptor file_;
};

}  // namespace faultline::host
