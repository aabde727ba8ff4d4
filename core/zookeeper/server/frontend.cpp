#include "core/zookeeper/server/frontend.hpp"

namespace faultline::zookeeper {

Frontend::Frontend(Runtime& runtime, const ZooKeeperSettings& settings, const Tree& tree,
                   Upstream& upstream)
    : context_{runtime, settings, tree, upstream, {}, [this](ConnectionId id) { retire(id); }} {}

void Frontend::accept(std::unique_ptr<Connection> connection) {
  const ConnectionId id{++connections_accepted_};
  connections_.try_emplace(id, context_, id, std::move(connection));
}

void Frontend::on_ruling(const Ruling& ruling) {
  rulings_.push_back(ruling);
  deliver_due_rulings({});
}

void Frontend::on_applied(const Transaction& transaction, std::span<const OpResult> results) {
  // Events go first, so that no reply shows a client a change that it is still watching for.
  for (const Op& op : transaction.ops.steps) {
    for (auto& [connection, event] : context_.watches.fire(op)) {
      connections_.at(connection).send(frame_of_event(std::move(event)));
    }
  }
  deliver_due_rulings(results);
  if (transaction.kind == Transaction::Kind::close_session) close_connections(transaction.session);
}

void Frontend::deliver_due_rulings(std::span<const OpResult> results) {
  while (!rulings_.empty() && rulings_.front().zxid <= context_.tree.position().zxid) {
    const Ruling ruling = rulings_.front();
    rulings_.pop_front();
    const auto found = connections_.find(ruling.connection);
    if (found == connections_.end()) continue;
    ClientConnection& connection = found->second;
    if (connection.session() == SessionId::none && ruling.error == Error::ok) {
      close_connections(ruling.session);  // it has moved to this one
    }
    connection.on_ruling(ruling, results);
  }
}

void Frontend::close_connections(SessionId session) {
  for (auto& [id, connection] : connections_) {
    if (connection.session() == session) connection.close();
  }
}

void Frontend::retire(ConnectionId id) {
  retirements_.keep(context_.runtime.clock().soon([this, id] { connections_.erase(id); }));
}

}  // namespace faultline::zookeeper
