#pragma once

#include <string>

namespace faultline::cli {

/// Where a hunt writes its repros. It is not made until something goes in it.
class ReproFolder {
 public:
  /// Throws UsageError if it could not be written to.
  explicit ReproFolder(std::string path);

  void make_if_it_holds(const std::string& file) const;

  /// Returns the file's path, or warns and returns an empty one. A different file of that name,
  /// which a person may have edited, is moved aside.
  std::string save(const std::string& name, const std::string& text) const;

 private:
  std::string path_;
};

}  // namespace faultline::cli
