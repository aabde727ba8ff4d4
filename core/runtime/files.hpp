#pragma once

#include <string>

#include "core/runtime/runtime.hpp"

namespace faultline {

Result<Bytes> read_file(Disk& disk, const std::string& path);

/// Replaces a file so that after any crash it holds the old content or the new, whole, and after
/// `done` the new. Works through "<path>.tmp", so one path takes one replacement at a time.
/// Dropping the handle abandons the steps that have not started.
Handle replace_file(Runtime& runtime, const std::string& path, Payload content,
                    Callback<std::error_code> done);

/// "a/b" for "a/b/c", and "." for "c".
std::string parent_directory(const std::string& path);

}  // namespace faultline
