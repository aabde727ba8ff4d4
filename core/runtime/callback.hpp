#pragma once

#include <boost/smart_ptr/intrusive_ptr.hpp>

#include <concepts>
#include <optional>
#include <type_traits>
#include <utility>

namespace faultline {

namespace detail {

/// What a Callback and its Handle share. Neither side needs the other to be alive.
class CallbackState {
 public:
  virtual ~CallbackState() = default;

  bool pending() const { return pending_; }
  void cancel() {
    if (std::exchange(pending_, false)) discard();
  }
  void mark_started() { pending_ = false; }

  friend void intrusive_ptr_add_ref(CallbackState* state) { ++state->owners_; }
  friend void intrusive_ptr_release(CallbackState* state) { state->release(); }

 private:
  virtual void discard() = 0;
  void release();

  int owners_ = 0;
  bool pending_ = true;
};

}  // namespace detail

/// The caller's side of something pending. Dropping it cancels the callback and frees what the
/// callback captured. It does not undo the work: a request that was sent may still take effect.
class [[nodiscard]] Handle {
 public:
  Handle() = default;
  explicit Handle(detail::CallbackState* state) : state_(state) {}
  Handle(Handle&&) noexcept = default;
  Handle& operator=(Handle&& other) noexcept {
    const Handle replaced(std::move(*this));
    state_ = std::move(other.state_);
    return *this;
  }
  ~Handle() {
    if (state_) state_->cancel();
  }

  /// False from the moment the callback starts to run.
  bool pending() const { return state_ && state_->pending(); }
  void cancel() { *this = Handle(); }
  /// Lets the callback run without a handle. Only for one that owns all that it touches.
  void detach() { state_.reset(); }

 private:
  boost::intrusive_ptr<detail::CallbackState> state_;
};

/// A function that runs at most once. An operation takes one, keeps it, and returns its handle():
///
///     Handle Queue::pop(Callback<Item> done) {
///       return waiting_.emplace_back(std::move(done)).handle();
///     }
///
/// Every such operation keeps one rule: the callback never runs inside the call that took it.
/// While it runs, a callback may drop its own handle or destroy the object that called it.
template <class... Args>
class Callback {
 public:
  Callback() = default;

  template <class Function>
    requires(!std::same_as<Function, Callback> && std::invocable<Function&, Args...>)
  Callback(Function function) : target_(new Closure<Function>(std::move(function))) {}

  Callback(Callback&&) noexcept = default;
  Callback& operator=(Callback&& other) noexcept {
    const Callback replaced(std::move(*this));
    target_ = std::move(other.target_);
    return *this;
  }
  ~Callback() {
    if (target_) target_->cancel();
  }

  Handle handle() const { return Handle(target_.get()); }

  /// Whether anyone still waits for it.
  bool pending() const { return target_ && target_->pending(); }

  /// Does nothing if it has run or was cancelled.
  void operator()(Args... args) {
    const auto target = std::move(target_);
    if (target && target->pending()) target->run(std::forward<Args>(args)...);
  }

 private:
  struct Target : detail::CallbackState {
    virtual void run(Args&&... args) = 0;
  };

  template <class Function>
  struct Closure final : Target {
    explicit Closure(Function&& body) : function(std::move(body)) {}

    void run(Args&&... args) override {
      this->mark_started();
      Function running = std::move(*function);
      function.reset();
      running(std::forward<Args>(args)...);
    }
    void discard() override { function.reset(); }

    std::optional<Function> function;
  };

  boost::intrusive_ptr<Target> target_;
};

}  // namespace faultline
