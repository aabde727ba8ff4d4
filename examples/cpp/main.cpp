// The same class that billing_test.cpp simulates, on a real cluster.

#include <cstdio>

#include "billing.hpp"

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: billing HOST:PORT DIRECTORY");
  const faultline::HostExit exit = faultline::run_on_host(
      faultline::factory_of<Billing>(Commit::after_storing),
      {.bootstrap_servers = argv[1], .directory = argv[2], .name = "billing"});
  std::fprintf(stderr, "%s\n", exit.reason.c_str());
  return exit.clean ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
