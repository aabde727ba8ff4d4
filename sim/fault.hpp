#pragma once

#include <functional>
#include <utility>

namespace faultline::sim {

/// A fault in force. It heals when it is dropped, whatever other faults overlap it, and must not
/// outlive its Simulation.
class [[nodiscard]] Fault {
 public:
  Fault() = default;
  explicit Fault(std::function<void()> undo) : undo_(std::move(undo)) {}
  Fault(Fault&& other) noexcept : undo_(std::exchange(other.undo_, nullptr)) {}
  Fault& operator=(Fault&& other) noexcept {
    heal();
    undo_ = std::exchange(other.undo_, nullptr);
    return *this;
  }
  ~Fault() { heal(); }

  void heal() {
    if (undo_) std::exchange(undo_, nullptr)();
  }

 private:
  std::function<void()> undo_;
};

}  // namespace faultline::sim
