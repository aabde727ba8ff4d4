#include "core/zookeeper/server/four_letter_words.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace faultline::zookeeper {
namespace {

/// Clients read the number to learn which requests they may send.
constexpr std::string_view announced_version = "3.8.0-faultline";

std::string describe_server(const std::optional<ServerStatus>& status) {
  if (!status) return "This ZooKeeper instance is not currently serving requests\n";
  return fmt::format("Zookeeper version: {}\nZxid: {:#x}\nMode: {}\nNode count: {}\n",
                     announced_version, status->zxid.value, status->mode, status->node_count);
}

}  // namespace

std::optional<std::string> answer_word(std::string_view word,
                                       const std::optional<ServerStatus>& status) {
  const auto is_letter = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  if (!std::all_of(word.begin(), word.end(), is_letter)) return std::nullopt;
  if (word == "ruok") return "imok";
  if (word == "isro") return status ? "rw" : "null";
  if (word == "srvr") return describe_server(status);
  if (word == "envi") return fmt::format("Environment:\nzookeeper.version={}\n", announced_version);
  return fmt::format("{} is not executed because it is not in the whitelist.\n", word);
}

}  // namespace faultline::zookeeper
