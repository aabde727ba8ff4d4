#pragma once

#include <functional>
#include <string>

#include "core/controller/view.hpp"
#include "core/runtime/scope.hpp"
#include "core/zookeeper/client.hpp"

namespace faultline::controller {

/// Fills a View from ZooKeeper, with all reads of one depth in flight together.
class ViewReader {
 public:
  /// Gets what went wrong, or nothing. After a failure the view is of no use.
  using Done = Callback<std::optional<std::string>>;

  ViewReader(zookeeper::Client& zookeeper, const TopicSettings& topic_defaults, View& view,
             Defect defect)
      : zookeeper_(zookeeper), topic_defaults_(topic_defaults), view_(view), defect_(defect) {}

  /// One read at a time. Both leave a watch on the list of brokers.
  Handle read_all(Done done);
  Handle read_registrations(Done done);

 private:
  /// Returns whether the znode made sense.
  using Parser = std::function<bool(const zookeeper::NodeData&)>;
  enum class IfMissing { fail, skip };

  void read_broker_configs();
  void read_topic(const std::string& name);
  void read_state(const std::string& topic, wire::PartitionState& state);

  void for_each_child(const std::string& path, zookeeper::Watch watch,
                      std::function<void(const std::string&)> visit);
  void read(const std::string& path, IfMissing if_missing, Parser parse);
  void finish_read(const std::string& path, std::string_view problem = {});

  zookeeper::Client& zookeeper_;
  const TopicSettings& topic_defaults_;
  View& view_;
  Defect defect_;
  std::map<BrokerId, Registration> registrations_;
  std::size_t outstanding_ = 0;
  Done done_;
  Scope reads_;
};

}  // namespace faultline::controller
