#include "tools/api/life.hpp"

#include <algorithm>
#include <utility>

#include "core/settings/text.hpp"
#include "scenarios/cluster/user_code.hpp"
#include "sim/scheduler/loop.hpp"

namespace faultline::api {

std::string describe_exception() {
  try {
    throw;
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "something that is no std::exception";
  }
}

Life::Life(Runtime& runtime, Setting setting, const ApplicationFactory& make)
    : runtime_(runtime),
      setting_(std::move(setting)),
      name_(setting_.launch.instance_name(setting_.process)),
      make_(make) {}

Life::~Life() { end(); }

void Life::end() {
  over_ = true;
  application_.reset();
  // A callback may own a client, and so set off release().
  std::exchange(alarms_, {}).clear();
  disk_work_.cancel_all();
  for (const auto& client : std::exchange(clients_, {})) client->abandon();
}

void Life::go(Duration elapsed) {
  Clock& clock = runtime_.clock();
  // In a handler of its own, since a kill or an exception may end it.
  steps_.keep(clock.soon([this] {
    enter([this] {
      application_ = make_(context_);
      if (!application_) throw std::logic_error("the factory returned no application");
    });
  }));
  steps_.keep(clock.after(std::max(setting_.duration - elapsed, Duration::zero()), [this] {
    wound_down_ = true;
    enter([this] { application_->wind_down(); });
  }));
}

void Life::stop() {
  stopping_ = true;
  if (lingering_ || !application_) return runtime_.exit(ExitStatus::clean, "stopped");
  enter([this] { application_->stop(context_); });
}

std::optional<std::string> Life::work_under_way() const {
  if (stopping_) return "it was told to stop, and had not exited";
  if (lingering_) return std::nullopt;
  if (!wound_down_ || over_) return "it had yet to wind down";
  if (alarms_that_ring_once_ > 0) return "a timer of after() was set";
  if (disk_answers_owed_ > 0) return "it waited for its disk";
  for (const auto& client : clients_) {
    if (auto work = client->work_under_way()) return work;
  }
  try {
    if (application_->idle()) return std::nullopt;
  } catch (...) {
    throw scenario::UserCodeThrew(name_, describe_exception());
  }
  return "its idle() was false";
}

void Life::enter(const std::function<void()>& code) {
  if (over_) return;
  // Some calls of a client call back at once, and the outermost entry stands guard for all.
  if (entered_) return code();
  entered_ = true;
  std::optional<std::string> thrown;
  try {
    code();
  } catch (...) {
    thrown = describe_exception();
  }
  entered_ = false;
  if (kill_) std::rethrow_exception(kill_);
  if (thrown) throw scenario::UserCodeThrew(name_, *thrown);
}

void Life::touch_disk(const std::function<void(Disk&)>& call) {
  if (kill_ || (over_ && !entered_)) return;
  try {
    call(runtime_.disk());
  } catch (const sim::Killed&) {
    kill_ = std::current_exception();
    over_ = true;
  }
}

Callback<std::error_code> Life::disk_answer(Done done, const std::string& replaced) {
  if (!replaced.empty() && !files_being_replaced_.insert(replaced).second) {
    throw std::logic_error(quote(replaced) + " is being replaced already");
  }
  ++disk_answers_owed_;
  return [this, replaced, answer = entering(std::move(done))](std::error_code error) {
    --disk_answers_owed_;
    files_being_replaced_.erase(replaced);
    answer(error);
  };
}

void Life::release(const Client& client) {
  const auto owner = std::ranges::find(clients_, &client, &std::shared_ptr<Client>::get);
  if (owner == clients_.end()) return;
  const std::shared_ptr<Client> last = std::move(*owner);
  clients_.erase(owner);
  last->abandon();
  if (!over_ || entered_) steps_.keep(runtime_.clock().soon([last] {}));
}

TimerId Life::set_timer(Duration delay, bool repeats, std::function<void()> action) {
  if (!action) throw std::invalid_argument("a timer needs an action");
  const TimerId id{++timers_set_};
  alarms_[id].repeats = repeats;
  if (!repeats) ++alarms_that_ring_once_;
  arm(id, std::clamp(delay, Duration::zero(), forever),
      std::make_shared<std::function<void()>>(std::move(action)));
  return id;
}

void Life::arm(TimerId id, Duration delay, std::shared_ptr<std::function<void()>> action) {
  alarms_.at(id).handle = runtime_.clock().after(delay, [this, id, delay, action] {
    alarms_.at(id).repeats ? arm(id, delay, action) : cancel(id);
    enter(*action);
  });
}

void Life::cancel(TimerId timer) {
  const auto alarm = alarms_.extract(timer);
  if (alarm && !alarm.mapped().repeats) --alarms_that_ring_once_;
}

void Life::note(std::string what, std::string detail) {
  if (kill_ || (over_ && !entered_)) return;
  runtime_.log(LogLevel::info, "notes {} {}", what, detail);
  if (setting_.on_note) setting_.on_note(std::move(what), std::move(detail));
}

void Life::exit(ExitStatus status, std::string_view reason) {
  if (std::exchange(over_, true)) return;
  lingering_ = setting_.lingers && status == ExitStatus::clean && !stopping_;
  if (!lingering_) return runtime_.exit(status, reason);
  steps_.keep(runtime_.clock().soon([this] { end(); }));
}

}  // namespace faultline::api
