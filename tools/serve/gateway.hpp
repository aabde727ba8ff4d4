#pragma once

#include <deque>

#include "tools/serve/port.hpp"
#include "tools/serve/served_run.hpp"

namespace faultline::serve {

/// Carries bytes between real connections and the lines of a run. Each side is read only as fast as
/// the other takes, so it holds little.
class Gateway final : private Egress {
 public:
  /// `ports` are the brokers', in order. `on_news` asks for a call of exchange().
  Gateway(std::deque<Port>& ports, ServedRun& run, std::function<void()> on_news);
  /// Shuts the ports, and drops the connections.
  ~Gateway() override;

  /// Admits what has come in, and has each port refuse connections if its broker would.
  void exchange();
  /// No client is connected, and all that they sent has been admitted.
  bool idle() const { return callers_.empty() && waiting_.empty(); }

 private:
  class Caller;

  void queue(Arrival arrival);
  Caller* find(LineId line) const;
  void shut(BrokerId broker);

  void deliver(LineId line, Payload data) override;
  void drained(LineId line) override;
  void closed(LineId line, bool reset) override;

  std::deque<Port>& ports_;
  ServedRun& run_;
  std::function<void()> on_news_;
  std::map<LineId, std::unique_ptr<Caller>> callers_;
  LineId last_line_ = 0;
  std::vector<Arrival> waiting_;
};

}  // namespace faultline::serve
