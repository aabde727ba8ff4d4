#pragma once

#include <optional>

#include "sim/network/stream.hpp"

namespace faultline::sim {

class Fabric;

/// The kernel's state for one end of a connection. It lasts as long as either end or anything in
/// flight does, so it outlives the process's Connection, and often the process.
class Socket final : private Stream::Owner, private Loop::Task {
 public:
  /// `link` leads to `peer`.
  Socket(Fabric& fabric, std::uint64_t connection, Link& link, Socket& peer);

  /// Starts the handshake, and gives the process its side.
  std::unique_ptr<Connection> connect(Loop& loop, std::uint16_t port);
  /// The same for a host name that nobody has.
  std::unique_ptr<Connection> fail_to_connect(Loop& loop);

  /// What close(2) does, and the death of the process.
  void close();
  /// The process learns of `error`. The peer is not told.
  void fail(std::errc error);

  const Link& link() const { return link_; }
  bool belongs_to(const Loop& loop) const { return loop_ == &loop; }
  bool established() const { return state_ == State::open; }
  /// Nothing refers to it, and nothing more will come of it.
  bool finished() const;

 private:
  class Descriptor;
  enum class State {
    closed,  ///< also the server's end until the SYN arrives
    connecting,
    open,
    closing,  ///< closed by the process, with bytes still to send
  };

  void send(Payload data);
  std::size_t unsent_bytes() const;
  void transmit();
  void abort();

  void on_turn() override { transmit(); }
  void on_arrival(const Segment& segment, Payload data) override;
  void after_arrivals() override;
  void on_timed_out() override { fail(std::errc::timed_out); }
  void receive(const Segment& segment, Payload data);
  void receive_syn();

  bool has_news() const;
  void announce_news();
  void run() override;
  void accept();
  void deliver_data();

  Fabric& fabric_;
  std::uint64_t connection_;
  Link& link_;
  Socket& peer_;
  Stream outbound_;
  State state_ = State::closed;
  /// The server's end only.
  std::uint16_t port_ = 0;

  Loop* loop_ = nullptr;
  Connection::Receiver* receiver_ = nullptr;
  Payload received_;
  /// How the connection ended. The receiver is told once it has had all of `received_`.
  std::optional<std::error_code> ending_;
  bool awaits_accept_ = false;
  bool has_descriptor_ = false;
  bool reading_ = true;
  bool owes_drained_ = false;
};

}  // namespace faultline::sim
