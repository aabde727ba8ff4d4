#include <filesystem>

#include "tools/cli/cluster_plan.hpp"
#include "tools/cli/node_start.hpp"
#include "tools/cli/supervisor.hpp"
#include "tools/cli/terminal.hpp"

namespace faultline::cli {

ExitCode cluster_command(const ClusterArguments& arguments) {
  // A cluster that runs already is best told by its lock, and a refused start makes no directory.
  std::optional<host::DirectoryLock> lock;
  if (std::filesystem::exists(arguments.directory)) lock = lock_directory(arguments.directory);
  const ClusterPlan plan = plan_cluster(arguments);
  if (!lock) lock = lock_directory(arguments.directory);
  write_cluster_files(arguments, plan);

  Supervisor supervisor(arguments.directory);
  for (int id = 1; id <= std::ssize(plan.zookeepers); ++id) {
    supervisor.start("zookeeper", id, "zoo.cfg");
  }
  if (supervisor.await_ready()) {
    for (int id = 1; id <= plan.brokers; ++id) supervisor.start("broker", id, "server.properties");
  }
  if (supervisor.await_ready()) {
    print(fmt::format("the cluster is ready: bootstrap.servers={}\n", plan.bootstrap_servers()));
    supervisor.supervise();
  }
  // Brokers need ZooKeeper to hand over and to leave.
  supervisor.stop("broker");
  supervisor.stop("zookeeper");
  return ExitCode::held;
}

}  // namespace faultline::cli
