#include "tools/cli/commands.hpp"
#include "tools/cli/terminal.hpp"

namespace faultline::cli {

ExitCode demo_command() {
  print(
      "A demonstration: three brokers, three ZooKeeper servers, and a producer with acks=1.\n"
      "The partition's leader is cut off from the other servers, and should lose records.\n"
      "\n"
      "$ faultline run acks-one\n");
  const ExitCode outcome = run_scenarios({.scenarios = {"acks-one"}});
  print(
      "\n"
      "Next:\n"
      "  faultline run acks-one --set acks=all --set expect=null   the same fault, survived\n"
      "  faultline run reference --seeds 1..20                     random faults\n"
      "  faultline hunt                                            search for bugs for a minute\n"
      "  faultline scenarios                                       the built-in scenarios\n"
      "  faultline scenarios leader-crash > mine.json              start one of your own\n"
      "  faultline --help\n");
  return outcome;
}

}  // namespace faultline::cli
