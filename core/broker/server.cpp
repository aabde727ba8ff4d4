#include "core/broker/server.hpp"

#include "core/broker/handlers/handlers.hpp"
#include "core/broker/node.hpp"

namespace faultline::broker {

Server::Server(Node& node) : node_(node), apis_(node) {
  add_produce_handlers(apis_);
  add_fetch_handlers(apis_);
  add_metadata_handlers(apis_);
  add_group_handlers(apis_);
  add_transaction_handlers(apis_);
  add_topic_handlers(apis_);
  add_partition_handlers(apis_);
  add_describe_config_handlers(apis_);
  add_alter_config_handlers(apis_);
  add_log_handlers(apis_);
  add_cluster_handlers(apis_);
}

Result<std::uint16_t> Server::listen(const Endpoint& endpoint, Audience audience) {
  auto listener = node_.runtime.network().listen(
      endpoint, [this, audience](auto connection) { accept(std::move(connection), audience); });
  if (!listener) return listener.error();
  return listeners_.emplace_back(std::move(*listener))->port();
}

void Server::accept(std::unique_ptr<Connection> connection, Audience audience) {
  // Until a controller has spoken, every answer would be that nothing exists.
  if (audience == Audience::clients && !node_.cluster().known()) return;
  if (audience == Audience::clients && std::ssize(callers_) >= node_.settings.max_connections) {
    return node_.runtime.log(LogLevel::warning, "refusing a client: max.connections is reached");
  }
  const std::uint64_t number = ++accepted_;
  callers_.try_emplace(number, node_, apis_, audience, std::move(connection),
                       [this, number] { callers_.erase(number); });
}

}  // namespace faultline::broker
