#pragma once

#include <boost/mp11/list.hpp>

#include <variant>

#include "core/runtime/events/group.hpp"
#include "core/runtime/events/log.hpp"
#include "core/runtime/events/replication.hpp"
#include "core/runtime/events/transaction.hpp"
#include "core/runtime/events/zookeeper.hpp"

namespace faultline {

using AnyEvent =
    boost::mp11::mp_append<event::LogEvents, event::ReplicationEvents, event::GroupEvents,
                           event::TransactionEvents, event::ZooKeeperEvents>;

/// Something that the core did. Its references last only for the call that reports it.
struct Event : AnyEvent {
  using AnyEvent::AnyEvent;

  /// Calls the overload of `handlers` that takes this kind of event, if there is one.
  template <class... Handlers>
  void match(Handlers... handlers) const {
    struct Overloads : Handlers... {
      using Handlers::operator()...;
    } overloads{handlers...};
    std::visit(
        [&](const auto& event) {
          if constexpr (requires { overloads(event); }) overloads(event);
        },
        static_cast<const AnyEvent&>(*this));
  }
};

/// Hears of every event as it happens. Unlike a getter it misses no passing state and outlives the
/// node, which is why checks, fault targets and reports are built on it.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void observe(const Event& event) = 0;
};

}  // namespace faultline
