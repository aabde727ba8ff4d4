#pragma once

#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/runtime/scope.hpp"
#include "faultline/application.hpp"
#include "scenarios/workload/application.hpp"

/// What stands behind include/faultline. Public names such as Application hide internal ones here.
namespace faultline::api {

/// A producer or a consumer of the user's. Its Life owns it, so that the user may let go of it
/// from within its own callback, or hold on to it for too long.
class Client {
 public:
  virtual ~Client() = default;

  /// Drops the user's callbacks. It is destroyed after the present handler.
  virtual void abandon() = 0;
  /// As in: "a send had no outcome".
  virtual std::optional<std::string> work_under_way() const = 0;
};

/// Where a life is lived.
struct Setting {
  /// "billing".
  std::string process;
  scenario::Launch launch;
  std::string directory;
  /// When to wind down, since time 0.
  Duration duration = forever;
  /// Whether a process that exits unasked only falls still, so that no supervisor starts it again.
  bool lingers = false;
  /// Hears of each note. It is optional.
  std::function<void(std::string what, std::string detail)> on_note;
};

/// One life of a user's application, on either runtime. An exception from the user's code leaves
/// the handler as scenario::UserCodeThrew.
class Life : public scenario::Application {
 public:
  Life(Runtime& runtime, Setting setting, const ApplicationFactory& make);
  ~Life() override;

  bool ready() const override { return true; }
  void go(Duration elapsed) override;
  bool idle() const override { return !work_under_way(); }
  void stop() override;
  /// Why it is not idle.
  std::optional<std::string> work_under_way() const;

  Runtime& runtime() const { return runtime_; }
  const Setting& setting() const { return setting_; }
  const std::string& name() const { return name_; }
  const std::vector<std::shared_ptr<Client>>& clients() const { return clients_; }

  /// Every call into the user's code goes through this. It does nothing once the life is over.
  void enter(const std::function<void()>& code);
  /// A callback for the runtime that enters `function`, which may be empty.
  template <class... Args>
  auto entering(std::function<void(Args...)> function) {
    return [this, function = std::move(function)](Args... args) {
      if (function) enter([&] { function(args...); });
    };
  }
  /// Runs `call` unless the life is over. A kill that lands in it ends the life there, but unwinds
  /// nothing until the user's code has returned: that code may catch anything, or be noexcept.
  void touch_disk(const std::function<void(Disk&)>& call);
  /// Keeps what is under way on the disk. One file takes one replacement at a time.
  void await_disk(Handle operation) { disk_work_.keep(std::move(operation)); }
  Callback<std::error_code> disk_answer(Done done, const std::string& replaced = {});

  template <class State, class... Args>
  std::weak_ptr<State> add_client(Args&&... args) {
    auto state = std::make_shared<State>(*this, std::forward<Args>(args)...);
    clients_.push_back(state);
    return state;
  }
  void release(const Client& client);

  TimerId set_timer(Duration delay, bool repeats, std::function<void()> action);
  void cancel(TimerId timer);
  void note(std::string what, std::string detail);
  void exit(ExitStatus status, std::string_view reason);

 private:
  struct Alarm {
    Handle handle;
    bool repeats = false;
  };

  void arm(TimerId id, Duration delay, std::shared_ptr<std::function<void()>> action);
  /// Destroys all that is the user's.
  void end();

  Runtime& runtime_;
  Setting setting_;
  std::string name_;
  const ApplicationFactory& make_;
  Context context_{*this};

  bool entered_ = false;
  bool wound_down_ = false;
  bool stopping_ = false;
  bool over_ = false;
  bool lingering_ = false;
  std::exception_ptr kill_;

  std::uint64_t timers_set_ = 0;
  std::map<TimerId, Alarm> alarms_;
  std::size_t alarms_that_ring_once_ = 0;
  std::size_t disk_answers_owed_ = 0;
  std::set<std::string> files_being_replaced_;
  Scope disk_work_;
  Scope steps_;
  std::vector<std::shared_ptr<Client>> clients_;
  std::unique_ptr<faultline::Application> application_;
};

template <class State>
std::shared_ptr<State> living(const std::weak_ptr<State>& client) {
  if (auto state = client.lock()) return state;
  throw std::logic_error("a client was used after the life of its process had ended");
}

/// The message of the exception that is being handled.
std::string describe_exception();

}  // namespace faultline::api
