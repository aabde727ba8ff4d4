#pragma once

#include <optional>

#include "core/host/event_loop.hpp"

namespace faultline::scenario {

/// A service of the harness on the harness's own loop, which goes on when the service exits.
class Visit final : private Runtime {
 public:
  using Factory = std::function<std::unique_ptr<Service>(Runtime&)>;

  Visit(Runtime& loop, const Factory& make) : loop_(loop), service_(make(*this)) {}

  const std::optional<host::Exit>& outcome() const { return outcome_; }
  /// Call it after each handler of the loop.
  void end_if_over() {
    if (outcome_) service_.reset();
  }

 private:
  Clock& clock() override { return loop_.clock(); }
  Network& network() override { return loop_.network(); }
  Disk& disk() override { return loop_.disk(); }
  Random& random() override { return loop_.random(); }
  void observe(const Event& /*event*/) override {}
  void charge(Work /*work*/, std::uint64_t /*units*/) override {}
  std::unique_ptr<SideLoop> start_side_loop() override { return loop_.start_side_loop(); }
  void exit(ExitStatus status, std::string_view reason) override {
    if (!outcome_) outcome_ = {status, std::string(reason)};
  }
  bool logs(LogLevel /*level*/) const override { return true; }
  void write_log(LogLevel level, std::string_view line) override { loop_.log(level, "{}", line); }

  Runtime& loop_;
  std::optional<host::Exit> outcome_;
  std::unique_ptr<Service> service_;
};

}  // namespace faultline::scenario
