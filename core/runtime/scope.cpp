#include "core/runtime/scope.hpp"

namespace faultline {

void Scope::keep(Handle handle) {
  // Sweeping only when full, and leaving half the room free, keeps the cost constant per handle.
  if (handles_.size() == handles_.capacity()) {
    std::erase_if(handles_, [](const Handle& kept) { return !kept.pending(); });
    handles_.reserve(2 * handles_.size());
  }
  handles_.push_back(std::move(handle));
}

void Scope::cancel_all() { handles_.clear(); }

}  // namespace faultline
