#include "core/controller/cluster_finder.hpp"

#include "core/controller/znodes.hpp"

namespace faultline::controller {

ClusterFinder::ClusterFinder(Runtime& runtime, zookeeper::Client& zookeeper, IfAbsent if_absent,
                             Callback<std::string> done)
    : runtime_(runtime),
      zookeeper_(zookeeper),
      if_absent_(if_absent),
      done_(std::move(done)),
      retry_(runtime, {10ms, 1s}, [this] { look(); }) {
  look();
}

void ClusterFinder::look() {
  // Opening the session was a write, so even a lagging server shows all that came before it.
  step_ = zookeeper_.get_data(znode::cluster_id, zookeeper::Watch::no, [this](const auto& node) {
    if (node) {
      if (const auto id = znode::parse_cluster_id(node->data)) return done_(*id);
      return runtime_.exit(ExitStatus::failed, "/cluster/id in ZooKeeper holds no id");
    }
    if (node.error() != zookeeper::Error::no_node) return retry_.later();
    if_absent_ == IfAbsent::found_one ? found_cluster() : done_("");
  });
}

void ClusterFinder::found_cluster() {
  if (missing_znodes_.empty()) {
    for (auto& [path, data] : znode::initial_tree(runtime_.random().uuid())) {
      missing_znodes_.push_back(zookeeper::Op::create(std::move(path), std::move(data)));
    }
  }
  step_ = zookeeper_.multi(missing_znodes_, [this](const auto& created) {
    if (created) return look();
    const auto& [code, index] = created.error();
    if (code == zookeeper::Error::no_node) {
      step_ = zookeeper_.create_chroot([this](zookeeper::Error) { retry_.later(); });
      return;
    }
    if (code != zookeeper::Error::node_exists || !index) return retry_.later();
    missing_znodes_.erase(missing_znodes_.begin() + static_cast<std::ptrdiff_t>(*index));
    look();
  });
}

}  // namespace faultline::controller
