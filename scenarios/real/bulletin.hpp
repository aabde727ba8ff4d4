#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/runtime/events.hpp"

namespace faultline::scenario {

/// What a server's process tells the harness.
struct Bulletin {
  enum class Kind : std::int8_t {
    event,
    started,  ///< `numbers` has its pid
    gave_up,  ///< `text` says why
    crashed,  ///< `text` says how
    exited,   ///< it comes last, and `numbers` has 1 if it was killed
  };

  Kind kind = Kind::event;
  /// Which of AnyEvent.
  std::int8_t event = 0;
  /// A topic or a group.
  std::string name;
  std::vector<std::int64_t> numbers;
  std::vector<std::vector<BrokerId>> brokers;
  std::string text;

  static void fields(auto& self, auto& io) {
    io(self.kind, self.event, self.name, self.numbers, self.brokers, self.text);
  }
};

/// None for an event that comes with every batch or every ZooKeeper write, as telling of those
/// would slow down what is being measured. Members' assignments are left out too.
std::optional<Bulletin> to_bulletin(const Event& event);
void retell(const Bulletin& bulletin, Observer& observer);

/// As one packet. It blocks while the harness is not reading.
void post(int channel, const Bulletin& bulletin);

}  // namespace faultline::scenario
