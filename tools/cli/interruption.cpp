#include "tools/cli/interruption.hpp"

#include <atomic>
#include <csignal>
#include <ctime>

namespace faultline::cli {
namespace {

std::atomic<std::time_t> first_interruption = 0;

/// One request can come as two signals: timeout(1) sends one to the process and one to its group.
void on_interruption(int number) {
  const std::time_t now = std::time(nullptr);
  if (first_interruption == 0) first_interruption = now;
  if (now - first_interruption < 2) return;
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

void catch_interruptions() {
  struct sigaction action = {};
  action.sa_handler = on_interruption;
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
}

bool interrupted() { return first_interruption != 0; }

}  // namespace faultline::cli
