#pragma once

#include <vector>

#include "core/runtime/callback.hpp"

namespace faultline {

/// Owns the handles of whatever an object has under way, so that none of it outlives the object.
class Scope {
 public:
  void keep(Handle handle);
  void cancel_all();

 private:
  std::vector<Handle> handles_;
};

/// Lets a method find out that a callback it ran has destroyed its object:
///
///     const Lifeline::Watch self(lifeline_);
///     on_frame_(frame);
///     if (self.gone()) return;
class Lifeline {
 public:
  class Watch {
   public:
    explicit Watch(Lifeline& lifeline) : lifeline_(&lifeline), outer_(lifeline.innermost_) {
      lifeline.innermost_ = this;
    }
    Watch(const Watch&) = delete;
    ~Watch() {
      if (lifeline_ != nullptr) lifeline_->innermost_ = outer_;
    }

    bool gone() const { return lifeline_ == nullptr; }

   private:
    friend class Lifeline;
    mutable Lifeline* lifeline_;
    const Watch* outer_;
  };

  Lifeline() = default;
  Lifeline(const Lifeline&) = delete;
  ~Lifeline() {
    for (const Watch* watch = innermost_; watch != nullptr; watch = watch->outer_) {
      watch->lifeline_ = nullptr;
    }
  }

 private:
  const Watch* innermost_ = nullptr;
};

}  // namespace faultline
