#include "core/controller/view_reader.hpp"

#include "core/controller/znodes.hpp"
#include "core/settings/stored_settings.hpp"

namespace faultline::controller {
namespace {

using zookeeper::NodeData;
using zookeeper::Watch;

BrokerId broker_named(const std::string& name) {
  return BrokerId(static_cast<std::int32_t>(znode::parse_number(name).value_or(-1)));
}

/// Compares two lists of brokers by their ids alone.
void keep_those_known(std::map<BrokerId, Registration>& found, const View& view) {
  for (const auto& [id, known] : view.registrations) {
    if (found.contains(id)) found[id] = known;
  }
}

}  // namespace

Handle ViewReader::read_all(Done done) {
  for_each_child(znode::handled_brokers, Watch::no, [this](const std::string& name) {
    const BrokerId id = broker_named(name);
    read(znode::handled_broker(id), IfMissing::fail, [this, id](const NodeData& node) {
      const auto epoch = znode::parse_number(node.data);
      if (epoch) view_.handled[id] = BrokerEpoch(*epoch);
      return epoch.has_value();
    });
  });
  for_each_child(znode::topics, Watch::no, [this](const std::string& name) { read_topic(name); });
  read_broker_configs();
  return read_registrations(std::move(done));
}

Handle ViewReader::read_registrations(Done done) {
  done_ = std::move(done);
  for_each_child(znode::brokers, Watch::yes, [this](const std::string& name) {
    const BrokerId id = broker_named(name);
    read(znode::broker(id), IfMissing::skip, [this, id](const NodeData& node) {
      auto registration = znode::parse_registration(node.data);
      if (!registration) return false;
      registration->broker.id = id;
      registration->broker.epoch = BrokerEpoch(node.stat.czxid.value);
      registrations_[id] = std::move(*registration);
      return true;
    });
  });
  return done_.handle();
}

void ViewReader::read_broker_configs() {
  read(znode::broker_configs, IfMissing::skip, [this](const NodeData&) {
    for_each_child(znode::broker_configs, Watch::no, [this](const std::string& name) {
      const BrokerId id = broker_named(name);
      read(znode::broker_config(id), IfMissing::skip, [this, id](const NodeData& node) {
        const auto config = znode::parse_config(node.data);
        if (config) view_.broker_configs[id] = *config;
        return config.has_value();
      });
    });
    return view_.has_broker_configs = true;
  });
}

void ViewReader::read_topic(const std::string& name) {
  read(znode::topic(name), IfMissing::fail, [this, name](const NodeData& node) {
    auto parsed = znode::parse_topic(node.data);
    if (!parsed) return false;
    Topic& topic = view_.topics[name] = std::move(*parsed);
    read(znode::topic_config(name), IfMissing::fail, [this, &topic](const NodeData& stored) {
      const auto config = znode::parse_config(stored.data);
      if (!config) return false;
      const auto settings = parse_stored_topic_settings(*config, topic_defaults_);
      if (!settings) return false;
      topic.config = *config;
      topic.settings = *settings;
      return true;
    });
    read(znode::doomed_topic(name), IfMissing::skip,
         [&topic](const NodeData&) { return topic.deleting = true; });
    for (auto& partition : topic.partitions) read_state(name, partition.state);
    return true;
  });
}

void ViewReader::read_state(const std::string& topic, wire::PartitionState& state) {
  read(znode::partition_state(topic, state.index), IfMissing::skip, [&state](const NodeData& node) {
    auto parsed = znode::parse_state(node.data, state);
    if (!parsed) return false;
    state = std::move(*parsed);
    state.partition_epoch = PartitionEpoch(node.stat.version);
    return true;
  });
}

void ViewReader::for_each_child(const std::string& path, Watch watch,
                                std::function<void(const std::string&)> visit) {
  ++outstanding_;
  reads_.keep(zookeeper_.get_children(
      path, watch,
      [this, path,
       visit = std::move(visit)](const Result<std::vector<std::string>, zookeeper::Error>& names) {
        if (!names) return finish_read(path, name(names.error()));
        for (const std::string& child : *names) visit(child);
        finish_read(path);
      }));
}

void ViewReader::read(const std::string& path, IfMissing if_missing, Parser parse) {
  ++outstanding_;
  reads_.keep(zookeeper_.get_data(
      path, Watch::no,
      [this, path, if_missing,
       parse = std::move(parse)](const Result<NodeData, zookeeper::Error>& node) {
        if (node) return finish_read(path, parse(*node) ? "" : "its content is not understood");
        const bool excused =
            node.error() == zookeeper::Error::no_node && if_missing == IfMissing::skip;
        finish_read(path, excused ? "" : name(node.error()));
      }));
}

void ViewReader::finish_read(const std::string& path, std::string_view problem) {
  if (!problem.empty()) {
    reads_.cancel_all();
    return done_(fmt::format("cannot read {}: {}", path, problem));
  }
  if (--outstanding_ > 0) return;
  if (defect_ == Defect::missed_broker_bounce) keep_those_known(registrations_, view_);
  view_.registrations = std::exchange(registrations_, {});
  ++view_.revision;
  done_(std::nullopt);
}

}  // namespace faultline::controller
