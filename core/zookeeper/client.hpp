#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/runtime/runtime.hpp"
#include "core/zookeeper/operation.hpp"

namespace faultline::zookeeper {

class ClientSession;

struct ClientOptions {
  std::vector<Endpoint> servers;
  /// Put before every path, as in "/kafka". See Client::create_chroot.
  std::string chroot;
  Duration session_timeout = 18s;
  /// A session to take over. By default a new one is opened.
  Credentials resume;
};

struct SessionEvent {
  enum class Type {
    connected,     ///< for the first time or again; watches carry over
    disconnected,  ///< the session may well be alive, and the client is looking for a server
    expired,       ///< for good: all requests fail with session_expired, so build a new Client
  };

  Type type;
  SessionId session;
};

/// Whether a read leaves a watch. A watch fires once, and before any reply that shows the change.
enum class Watch : bool { no, yes };

/// One ZooKeeper session. The connection lives on a side loop, so the session survives while the
/// caller's loop is blocked.
///
/// Requests take effect and complete in the order they were made, and any number may be under way.
/// Those made while disconnected wait for the next connection. Those in flight when a connection
/// drops fail with Error::connection_loss, before the `disconnected` event. Servers drop a
/// connection that carries a request of about 1 MiB or more.
///
/// Every callback runs on the caller's loop, and may destroy the client. Destruction sends
/// nothing, so the session then lives on until it times out.
class Client {
 public:
  using SessionHandler = std::function<void(SessionEvent)>;
  using WatchHandler = std::function<void(const WatchEvent&)>;

  Client(Runtime& runtime, ClientOptions options, SessionHandler on_session_event,
         WatchHandler on_watch_event);
  Client(const Client&) = delete;
  ~Client();

  /// SessionId::none until the first `connected` event.
  SessionId session() const { return session_id_; }

  /// Gives the path, with any sequence number.
  Handle create(std::string path, std::string data, CreateMode mode,
                Callback<Result<std::string, Error>> done);
  /// Makes the chroot and its ancestors, where they are missing. Gives the outcome for the chroot.
  Handle create_chroot(Callback<Error> done);
  Handle remove(std::string path, std::int32_t version, Callback<Error> done);
  Handle set_data(std::string path, std::string data, std::int32_t version,
                  Callback<Result<Stat, Error>> done);
  /// All of `ops` under one zxid, or none of them. Gives a result for each.
  Handle multi(std::vector<Op> ops, Callback<Result<std::vector<OpResult>, MultiError>> done);

  /// A missing znode gives Error::no_node, and is watched all the same.
  Handle exists(const std::string& path, Watch watch, Callback<Result<Stat, Error>> done);
  /// These two leave no watch on a missing znode.
  Handle get_data(const std::string& path, Watch watch, Callback<Result<NodeData, Error>> done);
  /// Gives the names, sorted.
  Handle get_children(const std::string& path, Watch watch,
                      Callback<Result<std::vector<std::string>, Error>> done);

  /// Reads that follow see all that the leader had committed when this reached it.
  Handle sync(Callback<Error> done);

  /// Ends the session after the requests made so far, which removes its ephemeral znodes at once.
  /// Gives up after the session time-out. No event follows, and later requests fail with
  /// Error::session_expired.
  Handle close(Callback<> done);

 private:
  /// Takes the error in a reply's header, and its body.
  using Completion = Callback<Error, Payload>;

  template <class Request>
  void submit(OpCode code, const Request& request, Completion completion,
              std::optional<std::string> watched_path = {});
  void read(OpCode code, const std::string& path, Watch watch, Completion completion);

  void on_reply(Error error, Payload body);
  void on_session_event(SessionEvent::Type type, const Credentials& credentials);
  void on_watch_event(WatchEvent event);

  std::string to_server(std::string path) const;
  std::string from_server(std::string path) const;

  Runtime& runtime_;
  std::string chroot_;
  SessionHandler on_session_event_;
  WatchHandler on_watch_event_;
  SessionId session_id_ = SessionId::none;
  std::int32_t last_xid_ = 0;
  bool closing_ = false;
  /// The side loop answers every request, and in order.
  std::deque<Completion> completions_;
  std::unique_ptr<SideLoop> side_loop_;
  /// Belongs to the side loop until that stops.
  std::unique_ptr<ClientSession> session_;
};

}  // namespace faultline::zookeeper
