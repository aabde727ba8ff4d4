#pragma once

#include <string>

namespace faultline::chaos {

struct SavedRepro {
  std::string path;
  /// Where what the file held before is now. Empty if there was nothing else to keep.
  std::string moved_aside;
};

/// Writes FOLDER/NAME.json, and makes the folder if need be. Throws std::system_error.
SavedRepro save_repro(const std::string& folder, const std::string& name, const std::string& text);

}  // namespace faultline::chaos
