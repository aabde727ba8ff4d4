#include "chaos/hunt/repro_file.hpp"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "scenarios/model/text_file.hpp"

namespace faultline::chaos {
namespace {

std::string move_aside_unless_equal(const std::string& path, const std::string& text) {
  if (!std::filesystem::is_regular_file(path)) return "";
  if (const auto old = scenario::read_text_file(path); old && *old == text) return "";
  for (int number = 1;; ++number) {
    std::string aside = path + '.' + std::to_string(number);
    if (std::filesystem::exists(aside)) continue;
    std::filesystem::rename(path, aside);
    return aside;
  }
}

}  // namespace

SavedRepro save_repro(const std::string& folder, const std::string& name, const std::string& text) {
  const std::string path = (std::filesystem::path(folder) / (name + ".json")).string();
  std::filesystem::create_directories(folder);
  const std::string aside = move_aside_unless_equal(path, text);
  if (std::ofstream(path) << text << std::flush) return {path, aside};
  throw std::system_error(errno, std::generic_category());
}

}  // namespace faultline::chaos
