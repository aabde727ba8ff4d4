#include "scenarios/real/server.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include "core/host/host_runtime.hpp"
#include "scenarios/checks/transfer.hpp"
#include "scenarios/real/server_life.hpp"

namespace faultline::scenario {

RealServer::RealServer(const Stage& stage, NodeIndex index, const NodeSpec& spec, const Site& site)
    : RealNode(stage, index, spec),
      keeper_(spec.name, site.directory_of(spec.name),
              [&](int channel) { live_as_server(site, spec, loop_options(), channel); }) {}

void RealServer::attach(host::HostRuntime& loop) {
  RealNode::attach(loop);
  auto watch = loop.reactor().watch(host::Descriptor(dup(keeper_.channel())));
  if (!watch) throw std::system_error(watch.error(), "cannot listen to " + spec().name);
  channel_ = std::move(*watch);
  read_bulletins();
}

Duration RealServer::cpu_used() const {
  clockid_t clock{};
  return pid_ != 0 && clock_getcpuclockid(pid_, &clock) == 0 ? read_cpu_clock(clock) : Duration();
}

void RealServer::kill(bool wipe) { keeper_.tell(wipe ? Keeper::Order::wipe : Keeper::Order::kill); }

void RealServer::set_paused(bool paused) {
  keeper_.tell(paused ? Keeper::Order::pause : Keeper::Order::resume);
}

void RealServer::read_bulletins() {
  const int channel = keeper_.channel();
  while (true) {
    const ssize_t size = recv(channel, nullptr, 0, MSG_DONTWAIT | MSG_PEEK | MSG_TRUNC);
    if (size == 0) return on_crash("something else killed its keeper");
    if (size < 0) break;
    std::string packet(size, '\0');
    recv(channel, packet.data(), packet.size(), 0);
    take(unpack<Bulletin>(packet).value());
  }
  reading_ = channel_->when_readable([this] { read_bulletins(); });
}

void RealServer::take(const Bulletin& bulletin) {
  switch (bulletin.kind) {
    case Bulletin::Kind::event: return retell(bulletin, *this);
    case Bulletin::Kind::started: pid_ = static_cast<pid_t>(bulletin.numbers[0]); return;
    case Bulletin::Kind::gave_up: gave_up_ = bulletin.text; return;
    case Bulletin::Kind::crashed: return on_crash(bulletin.text);
    case Bulletin::Kind::exited:
      pid_ = 0;
      registered_ = false;
      if (const auto reason = std::exchange(gave_up_, std::nullopt)) {
        return on_exit(NodeExit::failed, *reason);
      }
      return on_exit(bulletin.numbers[0] != 0 ? NodeExit::killed : NodeExit::clean, {});
  }
}

void RealServer::observe(const Event& event) {
  event.match([&](const event::BrokerRegistered&) { registered_ = true; });
  stage().lookout.observe(index(), event);
  stage().witness.observe(event);
}

}  // namespace faultline::scenario
