#include "scenarios/real/client.hpp"

#include <pthread.h>

#include <atomic>
#include <thread>

#include "core/host/host_runtime.hpp"
#include "scenarios/cluster/start_client.hpp"

namespace faultline::scenario {

struct RealClient::Life {
  enum class Order : std::uint8_t { run, pause, die };

  explicit Life(host::LoopOptions options) : loop(std::move(options)) {}

  void tell(Order next) {
    if (order == Order::die) return;
    order = next;
    order.notify_one();
    loop.post([] {});
  }

  host::EventLoop loop;
  std::unique_ptr<Application> application;
  std::atomic<Order> order = Order::run;
  std::atomic<bool> ready = false;
  std::atomic<bool> idle = false;
  std::jthread thread;
};

RealClient::RealClient(const Stage& stage, NodeIndex index, const NodeSpec& spec, History& history,
                       std::vector<Endpoint> bootstrap_servers)
    : RealNode(stage, index, spec),
      history_(history),
      bootstrap_servers_(std::move(bootstrap_servers)) {}

RealClient::~RealClient() {
  if (life_) life_->tell(Life::Order::die);
}

void RealClient::go() {
  if (!time_zero_) time_zero_ = loop().clock().now();
  if (!life_) return;
  life_->loop.post([&life = *life_, time_zero = *time_zero_] {
    life.application->go(life.loop.runtime().clock().now() - time_zero);
  });
}

Duration RealClient::cpu_used() const {
  clockid_t clock{};
  const bool known = life_ && pthread_getcpuclockid(life_->thread.native_handle(), &clock) == 0;
  return known ? read_cpu_clock(clock) : Duration();
}

void RealClient::launch() {
  life_ = std::make_unique<Life>(loop_options());
  const Launch launch{spec().number, ++lives_, bootstrap_servers_, spec().rack};
  life_->loop.post([this, &life = *life_, launch] {
    life.application =
        start_client(life.loop.runtime(), stage().scenario, spec(), launch, history_);
  });
  if (time_zero_) go();
  life_->thread = std::jthread([this, &life = *life_] { live(life); });
}

void RealClient::ask_to_stop() {
  if (life_) life_->loop.post([&life = *life_] { life.application->stop(); });
}

void RealClient::kill(bool /*wipe*/) {
  if (life_) life_->tell(Life::Order::die);
}

void RealClient::set_paused(bool paused) {
  if (life_) life_->tell(paused ? Life::Order::pause : Life::Order::run);
}

bool RealClient::ready() const { return life_ && life_->ready; }

bool RealClient::idle() const { return life_ && life_->idle; }

/// Dropping the application closes its sockets without a goodbye, as the kernel would.
void RealClient::live(Life& life) {
  life.loop.run_until([&life] {
    life.order.wait(Life::Order::pause);
    if (life.application) {
      life.ready.store(life.application->ready(), std::memory_order_relaxed);
      life.idle.store(life.application->idle(), std::memory_order_relaxed);
    }
    return life.order == Life::Order::die;
  });
  life.application.reset();
  loop().reactor().post([this] { bury(); });
}

void RealClient::bury() {
  const std::optional<host::Exit> exit = life_->loop.exit();
  life_.reset();
  if (!exit) return on_exit(NodeExit::killed, {});
  if (exit->thrown) return on_crash(exit->reason);
  on_exit(exit->status == ExitStatus::clean ? NodeExit::clean : NodeExit::failed, exit->reason);
}

}  // namespace faultline::scenario
