/// libFuzzer's way into the targets: fuzzer --TARGET [libFuzzer's flags] CORPUS_FOLDER|FILE

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "tests/fuzz/targets/target.hpp"

namespace {

faultline::fuzz::Target chosen;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-non-const-parameter): libFuzzer's own
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const std::vector<std::string> words(*argv, *argv + *argc);
  const auto targets = faultline::fuzz::all_targets();
  for (const auto& target : targets) {
    if (words.size() > 2 && words[1] == fmt::format("--{}", target.name)) chosen = target;
  }
  if (chosen.run == nullptr) {
    fmt::print(stderr, "usage: fuzzer --TARGET [libFuzzer's flags] CORPUS_FOLDER|FILE\n");
    for (const auto& target : targets) fmt::print(stderr, "  --{}\n", target.name);
    std::exit(2);
  }
  // This writes nothing if the last word is a file to replay.
  int number = 0;
  for (const faultline::Bytes& seed : chosen.seeds()) {
    std::ofstream(fmt::format("{}/seed-{}", words.back(), ++number)) << seed.text();
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen.run(faultline::Bytes::copy_of({data, size}));
  return 0;
}
// NOLINTEND(readability-identifier-naming,readability-non-const-parameter)
