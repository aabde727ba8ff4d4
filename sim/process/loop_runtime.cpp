#include "sim/process/loop_runtime.hpp"

#include "core/runtime/events.hpp"
#include "core/runtime/scope.hpp"

namespace faultline::sim {
namespace {

Cost cost_of(Work work) {
  switch (work) {
    case Work::request: return Cost::request;
    case Work::partition: return Cost::partition;
    case Work::record: return Cost::record;
    case Work::checksum_byte: return Cost::checksum_byte;
    case Work::compress_byte: return Cost::compress_byte;
    case Work::decompress_byte: return Cost::decompress_byte;
  }
  return {};
}

class SimulatedSideLoop final : public SideLoop {
 public:
  SimulatedSideLoop(Loop& main, LoopRuntime& side) : main_(main), side_(side) {}
  ~SimulatedSideLoop() override {
    stop();
    side_.loop().discard_callbacks();
  }

  Runtime& runtime() override { return side_; }

  void post_to_side(Callback<> task) override {
    side_.loop().post(main_.time(), std::move(task)).detach();
  }
  void post_to_main(Callback<> task) override {
    if (!stopped_) posted_to_main_.keep(main_.post(side_.loop().time(), std::move(task)));
  }

  void stop() override {
    stopped_ = true;
    side_.loop().halt();
    posted_to_main_.cancel_all();
  }

 private:
  Loop& main_;
  LoopRuntime& side_;
  Scope posted_to_main_;
  bool stopped_ = false;
};

}  // namespace

LoopRuntime::LoopRuntime(Life& life, Random random)
    : life_(life),
      hardware_(life.hardware()),
      random_(random),
      loop_(hardware_.scheduler, hardware_.processor, life.name(), [&life] { life.kill(); }),
      disk_(
          hardware_.volume, loop_, [&life] { life.before_disk_change(); }, life.options().on_sync) {
}

void LoopRuntime::observe(const Event& event) {
  if (loop_.fenced()) return;
  hardware_.scheduler.trace().add(event.index());
  if (Observer* observer = life_.options().observer) observer->observe(event);
}

void LoopRuntime::charge(Work work, std::uint64_t units) { loop_.spend(cost_of(work), units); }

std::unique_ptr<SideLoop> LoopRuntime::start_side_loop() {
  LoopRuntime& side = life_.add_loop();
  if (loop_.fenced()) side.loop().fence();
  return std::make_unique<SimulatedSideLoop>(loop_, side);
}

void LoopRuntime::exit(ExitStatus status, std::string_view reason) {
  if (loop_.fenced()) return;
  const auto cause = status == ExitStatus::clean ? Exit::Cause::clean : Exit::Cause::failed;
  life_.exit_at(loop_.time(), {cause, std::string(reason)});
}

void LoopRuntime::probe(std::string_view name) {
  if (life_.options().on_probe && !loop_.fenced()) life_.options().on_probe(name);
}

bool LoopRuntime::logs(LogLevel level) const {
  return life_.options().log && level >= life_.options().log_level && !loop_.fenced();
}

void LoopRuntime::write_log(LogLevel level, std::string_view line) {
  life_.options().log(level, line);
}

Handle LoopRuntime::after(Duration delay, Callback<> callback) {
  return loop_.after(hardware_.clock.true_delay(delay), std::move(callback));
}

std::unique_ptr<Connection> LoopRuntime::connect(const Endpoint& peer) {
  auto connection = hardware_.fabric.connect(hardware_.host, loop_, peer);
  const auto& on_connect = life_.options().on_connect;
  return on_connect ? on_connect(peer, std::move(connection)) : std::move(connection);
}

Result<std::unique_ptr<Listener>> LoopRuntime::listen(const Endpoint& local, Acceptor on_accept) {
  return hardware_.fabric.listen(hardware_.host, loop_, local.port, std::move(on_accept));
}

}  // namespace faultline::sim
