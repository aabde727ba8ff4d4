#include "tools/serve/signals.hpp"

#include <sys/signalfd.h>
#include <unistd.h>

namespace faultline::serve {

Signals::Signals(host::Reactor& reactor, std::function<void(Signal)> handler)
    : handler_(std::move(handler)) {
  sigset_t wanted;
  sigemptyset(&wanted);
  for (const int number : {SIGINT, SIGTERM, SIGCHLD, SIGPIPE}) sigaddset(&wanted, number);
  // A blocked signal arrives even if it is ignored, as a hang-up is under nohup.
  struct sigaction on_hang_up = {};
  sigaction(SIGHUP, nullptr, &on_hang_up);
  if (on_hang_up.sa_handler != SIG_IGN) sigaddset(&wanted, SIGHUP);
  // While this is ignored, the exit statuses of children are thrown away.
  std::signal(SIGCHLD, SIG_DFL);

  auto source = reactor.watch(host::Descriptor(signalfd(-1, &wanted, SFD_NONBLOCK | SFD_CLOEXEC)));
  if (!source) throw std::system_error(source.error(), "cannot catch signals");
  source_ = std::move(*source);
  sigprocmask(SIG_BLOCK, &wanted, &blocked_before_);
  next_ = source_->when_readable([this] { receive(); });
}

void Signals::restore() const { sigprocmask(SIG_SETMASK, &blocked_before_, nullptr); }

void Signals::receive() {
  signalfd_siginfo signal{};
  while (read(source_->number(), &signal, sizeof signal) > 0) {
    const auto number = static_cast<int>(signal.ssi_signo);
    if (number != SIGPIPE) handler_({number, number == SIGINT && signal.ssi_code == SI_KERNEL});
  }
  next_ = source_->when_readable([this] { receive(); });
}

}  // namespace faultline::serve
