#include "scenarios/real/server_life.hpp"

#include <unistd.h>

#include <csignal>
#include <map>

#include "core/broker/broker.hpp"
#include "core/zookeeper/server.hpp"
#include "scenarios/real/bulletin.hpp"

namespace faultline::scenario {
namespace {

/// Well within the calm that ends a run.
constexpr Duration watermark_interval = 200ms;

/// Posts events as they come, but of the high watermarks only the latest, now and then.
class Correspondent final : public Observer {
 public:
  explicit Correspondent(int channel) : channel_(channel) {}

  /// That of the main loop, which alone has replicas.
  void set_clock(Clock& clock) { clock_ = &clock; }

  void observe(const Event& event) override {
    if (const auto* moved = std::get_if<event::HighWatermarkMoved>(&event)) return hold(*moved);
    event.match([this](const event::LogRemoved& log) { watermarks_.erase(log.partition); });
    if (const auto bulletin = to_bulletin(event)) post(channel_, *bulletin);
  }

 private:
  void hold(const event::HighWatermarkMoved& moved) {
    if (watermarks_.empty()) clock_->after(watermark_interval, [this] { flush(); }).detach();
    watermarks_[moved.partition] = {moved.broker, moved.high_watermark, moved.epoch,
                                    moved.as_leader};
  }

  void flush() {
    for (const auto& [partition, held] : std::exchange(watermarks_, {})) {
      const auto [broker, offset, epoch, as_leader] = held;
      const event::HighWatermarkMoved moved{broker, partition, offset, epoch, as_leader};
      post(channel_, to_bulletin(moved).value());
    }
  }

  int channel_;
  Clock* clock_ = nullptr;
  std::map<TopicPartition, std::tuple<BrokerId, Offset, LeaderEpoch, bool>> watermarks_;
};

}  // namespace

void live_as_server(const Site& site, const NodeSpec& node, host::LoopOptions options,
                    int channel) {
  post(channel, {.kind = Bulletin::Kind::started, .numbers = {getpid()}});
  Correspondent correspondent(channel);
  options.observer = &correspondent;
  host::EventLoop loop(std::move(options));
  Runtime& runtime = loop.runtime();
  correspondent.set_clock(runtime.clock());

  std::unique_ptr<Service> server;
  loop.post([&] {
    if (node.kind == TargetKind::broker) {
      server = std::make_unique<broker::Broker>(runtime, site.broker_settings(node));
    } else {
      server = std::make_unique<zookeeper::Server>(runtime, site.zookeeper_settings(node));
    }
    loop.on_stop_signal([&] { server->stop(); });
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
  });
  const host::Exit exit = loop.run();
  if (exit.status == ExitStatus::clean) return;
  post(channel, {.kind = exit.thrown ? Bulletin::Kind::crashed : Bulletin::Kind::gave_up,
                 .text = exit.reason});
}

}  // namespace faultline::scenario
