#include "scenarios/model/text_file.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>

#include "scenarios/model/limits.hpp"

namespace faultline::scenario {

Result<std::string, LoadError> read_text_file(const std::string& path) {
  const auto refuse = [&path](const std::string& problem) {
    return LoadError{fmt::format("{}: {}", path, problem)};
  };
  const auto close = [](std::FILE* open) { std::fclose(open); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"), close);
  if (!file) return refuse(std::generic_category().message(errno));

  std::string text;
  std::array<char, 1 << 16> block{};
  while (std::feof(file.get()) == 0) {
    const std::size_t size = std::fread(block.data(), 1, block.size(), file.get());
    if (std::ferror(file.get()) != 0) return refuse(std::generic_category().message(errno));
    text.append(block.data(), size);
    if (text.size() > limits::file_bytes) {
      return refuse(fmt::format("larger than the limit of {} MiB", limits::file_bytes >> 20));
    }
  }
  if (text.find('\0') != std::string::npos) {
    return refuse("not UTF-8 text; if it is UTF-16, save it as UTF-8");
  }
  return text;
}

std::string beside(const std::string& scenario_path, const std::string& path) {
  if (path.starts_with('/')) return path;
  return scenario_path.substr(0, scenario_path.rfind('/') + 1) + path;
}

}  // namespace faultline::scenario
