#include "core/zookeeper/server/requests.hpp"

#include <algorithm>

namespace faultline::zookeeper {
namespace {

bool belongs_in_multi(const Op& op) {
  return op.creates() || op.code == OpCode::remove || op.code == OpCode::set_data ||
         op.code == OpCode::check;
}

Error parse_body(ClientRequest& request, Payload body) {
  const auto parse = [&](auto& part) {
    return decode_into(part, std::move(body)) ? Error::ok : Error::marshalling_error;
  };
  std::vector<Op>& ops = request.ops.steps;
  switch (request.header.code) {
    case OpCode::create:
    case OpCode::create2:
    case OpCode::remove:
    case OpCode::set_data:
    case OpCode::set_acl:
      request.submitted_as = Submission::Kind::write;
      return parse(ops.emplace_back(Op{.code = request.header.code}));
    case OpCode::multi:
      request.submitted_as = Submission::Kind::write;
      if (const Error error = parse(request.ops); error != Error::ok) return error;
      return std::all_of(ops.begin(), ops.end(), belongs_in_multi) ? Error::ok
                                                                   : Error::marshalling_error;
    case OpCode::sync:
      request.submitted_as = Submission::Kind::sync;
      return parse(request.read.path);
    case OpCode::close_session:
      request.submitted_as = Submission::Kind::close_session;
      return Error::ok;
    case OpCode::exists:
    case OpCode::get_data:
    case OpCode::get_children:
    case OpCode::get_children2: return parse(request.read);
    case OpCode::get_acl: return parse(request.read.path);
    case OpCode::set_watches: return parse(request.watches);
    case OpCode::ping:
    case OpCode::auth: return Error::ok;
    default: return Error::unimplemented;
  }
}

Payload answer_read(const ClientRequest& request, ReplyHeader header, const Tree& tree,
                    WatchTable& watches, ConnectionId connection) {
  const OpCode code = request.header.code;
  const Tree::Node* node = tree.find(request.read.path);
  const bool of_children = code == OpCode::get_children || code == OpCode::get_children2;
  if (request.read.watch && (node != nullptr || code == OpCode::exists)) {
    watches.add(connection, of_children ? WatchTable::Kind::children : WatchTable::Kind::data,
                request.read.path);
  }
  if (node == nullptr) return frame_of(ReplyHeader{header.xid, header.zxid, Error::no_node});
  if (code == OpCode::exists) return frame_of(header, node->stat);
  if (code == OpCode::get_data) return frame_of(header, node->data, node->stat);
  if (code == OpCode::get_acl) return frame_of(header, node->acl, node->stat);
  const std::vector<std::string> names(node->children.begin(), node->children.end());
  return code == OpCode::get_children ? frame_of(header, names)
                                      : frame_of(header, names, node->stat);
}

/// Gives the events that the client has missed, and sets the rest of its watches again.
Payload renew_watches(const SetWatches& renewal, const Tree& tree, WatchTable& watches,
                      ConnectionId connection) {
  using enum WatchEvent::Type;
  Payload events;
  const auto renew = [&](const std::string& path, WatchTable::Kind kind, Zxid Stat::* changed,
                         WatchEvent::Type change) {
    const Tree::Node* node = tree.find(path);
    if (node == nullptr) return events.append(frame_of_event({deleted, path}));
    if (node->stat.*changed > renewal.last_seen)
      return events.append(frame_of_event({change, path}));
    watches.add(connection, kind, path);
  };
  for (const std::string& path : renewal.data) {
    renew(path, WatchTable::Kind::data, &Stat::mzxid, data_changed);
  }
  for (const std::string& path : renewal.existence) {
    if (tree.find(path) != nullptr) {
      events.append(frame_of_event({created, path}));
    } else {
      watches.add(connection, WatchTable::Kind::data, path);
    }
  }
  for (const std::string& path : renewal.children) {
    renew(path, WatchTable::Kind::children, &Stat::pzxid, children_changed);
  }
  return events;
}

Multi<OpResult> refused_multi(std::size_t op_count, const Ruling& ruling) {
  Multi<OpResult> reply;
  for (std::size_t index = 0; index < op_count; ++index) {
    Error error = Error::ok;
    if (index == ruling.refused_step) error = ruling.error;
    if (index > ruling.refused_step) error = Error::runtime_inconsistency;
    reply.steps.push_back({.code = OpCode::error, .error = error});
  }
  return reply;
}

Multi<OpResult> applied_multi(std::span<const OpResult> results) {
  Multi<OpResult> reply{{results.begin(), results.end()}};
  for (OpResult& result : reply.steps) {
    // Apache ZooKeeper gives no stat for a create2 in a multi, and its clients expect none.
    if (result.code == OpCode::create2) result.code = OpCode::create;
  }
  return reply;
}

}  // namespace

ClientRequest parse_request(RequestHeader header, Payload body) {
  ClientRequest request{header};
  const Error flaw = parse_body(request, std::move(body));
  if (flaw != Error::ok) return {.header = header, .flaw = flaw};
  request.op_count = request.ops.steps.size();
  return request;
}

Payload answer_locally(const ClientRequest& request, const Tree& tree, WatchTable& watches,
                       ConnectionId connection) {
  const ReplyHeader header{request.header.xid, tree.position().zxid, request.flaw};
  const OpCode code = request.header.code;
  if (request.flaw != Error::ok || code == OpCode::ping || code == OpCode::auth) {
    return frame_of(header);
  }
  if (code != OpCode::set_watches) return answer_read(request, header, tree, watches, connection);
  Payload frames = renew_watches(request.watches, tree, watches, connection);
  frames.append(frame_of(header));
  return frames;
}

Payload answer_by_ruling(const ClientRequest& request, const Ruling& ruling,
                         std::span<const OpResult> results) {
  const ReplyHeader success{request.header.xid, ruling.zxid};
  const OpCode code = request.header.code;
  if (ruling.error != Error::ok) {
    if (code == OpCode::multi && !ends_connection(ruling.error)) {
      return frame_of(success, refused_multi(request.op_count, ruling));
    }
    return frame_of(ReplyHeader{success.xid, success.zxid, ruling.error});
  }
  if (code == OpCode::multi) return frame_of(success, applied_multi(results));
  if (code == OpCode::sync) return frame_of(success, request.read.path);
  if (code == OpCode::close_session || results.empty()) return frame_of(success);
  return frame_of(success, results.front());
}

}  // namespace faultline::zookeeper
