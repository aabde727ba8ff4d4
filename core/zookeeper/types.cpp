#include "core/zookeeper/types.hpp"

namespace faultline::zookeeper {

std::string_view name(Error error) {
  switch (error) {
    case Error::ok: return "Ok";
    case Error::runtime_inconsistency: return "RuntimeInconsistency";
    case Error::connection_loss: return "ConnectionLoss";
    case Error::marshalling_error: return "MarshallingError";
    case Error::unimplemented: return "Unimplemented";
    case Error::bad_arguments: return "BadArguments";
    case Error::no_node: return "NoNode";
    case Error::no_auth: return "NoAuth";
    case Error::bad_version: return "BadVersion";
    case Error::no_children_for_ephemerals: return "NoChildrenForEphemerals";
    case Error::node_exists: return "NodeExists";
    case Error::not_empty: return "NotEmpty";
    case Error::session_expired: return "SessionExpired";
    case Error::invalid_acl: return "InvalidACL";
    case Error::auth_failed: return "AuthFailed";
    case Error::session_moved: return "SessionMoved";
  }
  return "Unknown";
}

}  // namespace faultline::zookeeper
