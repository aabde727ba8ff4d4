#pragma once

#include <type_traits>

#include "core/wire/decoder.hpp"
#include "core/wire/encoder.hpp"
#include "core/zookeeper/operation.hpp"

/// The messages between ZooKeeper's clients and servers.
namespace faultline::zookeeper {

inline constexpr wire::Format jute{wire::Encoding::jute};

/// jute.maxbuffer
inline constexpr std::size_t max_request_bytes = 0xfffff;

inline constexpr std::int32_t watch_event_xid = -1;
inline constexpr std::int32_t ping_xid = -2;
inline constexpr std::int32_t set_watches_xid = -8;

using Millis = std::chrono::duration<std::int32_t, std::milli>;

/// Longer ones than the protocol can carry become the longest that it can.
constexpr Millis to_wire(Duration duration) {
  return std::chrono::duration_cast<Millis>(std::min<Duration>(duration, Millis::max()));
}

template <class Io>
inline constexpr bool is_decoder = std::is_same_v<std::remove_cvref_t<Io>, wire::Decoder>;

/// The flag that ends both halves of the handshake. Old peers leave it out.
void read_only_field(auto& flag, auto& io) {
  if constexpr (is_decoder<decltype(io)>) {
    if (io.remaining() == 0) return;
  }
  io(flag);
}

struct ConnectRequest {
  std::int32_t protocol = 0;
  Zxid last_seen;
  Millis timeout{};
  Credentials session;
  bool read_only = false;

  static void fields(auto& self, auto& io) {
    io(self.protocol, self.last_seen, self.timeout, self.session);
    read_only_field(self.read_only, io);
  }
  bool operator==(const ConnectRequest&) const = default;
};

/// The default says that the session has expired.
struct ConnectResponse {
  std::int32_t protocol = 0;
  Millis timeout{};
  Credentials session;
  bool read_only = false;

  static void fields(auto& self, auto& io) {
    io(self.protocol, self.timeout, self.session);
    read_only_field(self.read_only, io);
  }
};

struct RequestHeader {
  static constexpr std::size_t size = 8;

  std::int32_t xid = 0;
  OpCode code = OpCode::ping;

  static void fields(auto& self, auto& io) { io(self.xid, self.code); }
};

/// No body follows an error.
struct ReplyHeader {
  static constexpr std::size_t size = 16;

  std::int32_t xid = 0;
  Zxid zxid;
  Error error = Error::ok;

  static void fields(auto& self, auto& io) { io(self.xid, self.zxid, self.error); }
};

struct NoBody {
  static void fields(auto&, auto&) {}
};

/// For exists, get_data and both kinds of get_children.
struct ReadRequest {
  std::string path;
  bool watch = false;

  static void fields(auto& self, auto& io) { io(self.path, self.watch); }
};

/// The watches that a client brings to a new connection.
struct SetWatches {
  Zxid last_seen;
  std::vector<std::string> data;
  std::vector<std::string> existence;
  std::vector<std::string> children;

  static void fields(auto& self, auto& io) {
    io(self.last_seen, self.data, self.existence, self.children);
  }
};

struct WatchNotification {
  static constexpr std::int32_t connected = 3;

  WatchEvent event;
  std::int32_t state = connected;

  static void fields(auto& self, auto& io) { io(self.event.type, self.state, self.event.path); }
};

/// The steps of a multi, or their results: each behind a header, and one more header at the end.
template <class Step>
struct Multi {
  std::vector<Step> steps;

  static void fields(const Multi& self, wire::Encoder& io) {
    constexpr Error unset{-1};
    for (const Step& step : self.steps) {
      Error error = unset;
      if constexpr (requires { step.error; }) error = step.error;
      io(step.code, false, error, step);
    }
    io(OpCode::error, true, unset);
  }

  static void fields(Multi& self, wire::Decoder& io) {
    while (true) {
      Step step;
      bool done = false;
      Error error = Error::ok;
      io(step.code, done, error);
      if (done || !io.ok()) return;
      io(step);
      self.steps.push_back(std::move(step));
    }
  }

  bool operator==(const Multi&) const = default;
};

template <class... Parts>
Payload frame_of(const Parts&... parts) {
  auto encoder = wire::Encoder::framed(jute);
  encoder(parts...);
  return encoder.finish();
}

/// Reads `body` into `message`, whose `code`, if it has one, is set already.
template <class Message>
[[nodiscard]] bool decode_into(Message& message, Payload body) {
  wire::Decoder decoder(std::move(body), jute);
  decoder(message);
  return decoder.ok();
}

/// Leaves the body in `frame`.
template <class Header>
std::optional<Header> take_header(Payload& frame) {
  if (frame.size() < Header::size) return std::nullopt;
  return wire::decode<Header>(frame.take(Header::size), jute);
}

}  // namespace faultline::zookeeper
