#include <sys/socket.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <thread>

/// All that core code must not do, for symbols_test.py to catch. Nothing calls it.
void reach_past_the_runtime() {
  std::printf("%ld", std::chrono::steady_clock::now().time_since_epoch().count());
  std::fclose(std::fopen("file", "r"));
  std::srand(std::random_device()());
  std::thread([] { socket(AF_INET, SOCK_STREAM, 0); }).join();
}
