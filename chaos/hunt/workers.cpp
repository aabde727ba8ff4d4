#include "chaos/hunt/workers.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <list>
#include <map>
#include <new>
#include <optional>
#include <vector>

namespace faultline::chaos {
namespace {

using WorkerTask = std::function<std::string(std::size_t)>;

/// The exit status of a worker that has written why it failed in place of an answer.
constexpr int threw_exception = 70;
/// Those of a worker that has reached a limit.
constexpr int out_of_memory = 71;
constexpr int out_of_time = 72;

constexpr int longest_poll_ms = 100;

[[noreturn]] void throw_errno(const char* what) {
  throw std::system_error(errno, std::generic_category(), what);
}

/// Ends this process once it has grown by `bytes`. The kernel keeps the count, so it covers logs,
/// clients' buffers and the checks' tables alike.
void limit_growth(std::uint64_t bytes) {
  std::uint64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  const auto page_bytes = static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  limit.rlim_cur = std::min<rlim_t>(limit.rlim_cur, pages * page_bytes + bytes);
  setrlimit(RLIMIT_AS, &limit);
  // Unwinding would run destructors that allocate.
  std::set_new_handler([] { std::_Exit(out_of_memory); });
}

void limit_computing(Duration cpu) {
  if (cpu == forever) return;
  rlimit limit{};
  getrlimit(RLIMIT_CPU, &limit);
  const auto seconds = std::chrono::ceil<std::chrono::seconds>(cpu).count();
  limit.rlim_cur = std::min<rlim_t>(limit.rlim_cur, seconds);
  setrlimit(RLIMIT_CPU, &limit);
  std::signal(SIGXCPU, [](int) { std::_Exit(out_of_time); });
}

WorkerOutcome attempt(const WorkerTask& task, std::size_t index) {
  try {
    return task(index);
  } catch (const std::bad_alloc&) {
    return WorkerFailure{"it ran out of memory", WorkerFailure::Kind::out_of_memory};
  } catch (const std::exception& error) {
    return WorkerFailure{error.what()};
  }
}

[[noreturn]] void work(const WorkerTask& task, std::size_t index, int answer_pipe, bool full_exit) {
  const WorkerOutcome outcome = attempt(task, index);
  std::string_view unsent = outcome ? *outcome : outcome.error().reason;
  while (!unsent.empty()) {
    const ssize_t written = write(answer_pipe, unsent.data(), unsent.size());
    if (written < 0) std::_Exit(EXIT_FAILURE);
    unsent.remove_prefix(written);
  }
  const int status = outcome ? EXIT_SUCCESS : threw_exception;
  // The full exit lets leak checkers and coverage counters have their say.
  if (full_exit) std::exit(status);
  std::fflush(nullptr);
  std::_Exit(status);
}

/// One task's process. Dropping it before it has finished kills it.
class Worker {
 public:
  Worker(const WorkerTask& task, std::size_t index, WorkerLimits limits)
      : index_(index), limits_(limits) {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) throw_errno("cannot start a worker");
    std::fflush(nullptr);
    const pid_t parent = getpid();
    pid_ = fork();
    if (pid_ < 0) throw_errno("cannot start a worker");
    if (pid_ == 0) {
      // A worker must not outlive a command that is killed, even one that is dead already.
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      if (getppid() != parent) std::_Exit(EXIT_FAILURE);
      close(ends[0]);
      limit_growth(limits.memory_bytes);
      limit_computing(limits.cpu);
      work(task, index, ends[1], limits.full_exit);
    }
    close(ends[1]);
    pipe_ = ends[0];
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  ~Worker() {
    close(pipe_);
    if (pid_ == 0) return;
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }

  std::size_t index() const { return index_; }
  pollfd poll_request() const { return {.fd = pipe_, .events = POLLIN}; }

  /// Takes what the process has written. False once it has ended.
  bool receive() {
    std::array<char, 1 << 16> block{};
    const ssize_t size = read(pipe_, block.data(), block.size());
    if (size < 0) throw_errno("cannot read from a worker");
    answer_.append(block.data(), size);
    return size > 0;
  }

  WorkerOutcome finish() {
    int status = 0;
    if (waitpid(std::exchange(pid_, 0), &status, 0) < 0) throw_errno("cannot wait for a worker");
    if (WIFSIGNALED(status)) {
      const int number = WTERMSIG(status);
      return WorkerFailure{
          fmt::format("its process was ended by signal {} ({}){}", number, strsignal(number),
                      number == SIGKILL ? ", perhaps for lack of memory" : ""),
          WorkerFailure::Kind::crash};
    }
    switch (WEXITSTATUS(status)) {
      case EXIT_SUCCESS: return std::move(answer_);
      case threw_exception: return WorkerFailure{std::move(answer_)};
      case out_of_memory:
        return WorkerFailure{
            fmt::format("it ran out of memory, of which a run may use {} MiB. A run holds every "
                        "record that "
                        "its logs retain: lower the rate, size or duration, or raise --max-memory",
                        limits_.memory_bytes >> 20),
            WorkerFailure::Kind::out_of_memory};
      case out_of_time:
        return WorkerFailure{fmt::format("it was still going after {}s of CPU time; see --max-cpu",
                                         limits_.cpu / 1s),
                             WorkerFailure::Kind::hang};
      default:
        return WorkerFailure{fmt::format("its process exited with status {}", WEXITSTATUS(status)),
                             WorkerFailure::Kind::crash};
    }
  }

 private:
  std::size_t index_;
  WorkerLimits limits_;
  pid_t pid_ = 0;
  int pipe_ = -1;
  std::string answer_;
};

/// Waits a while for news from any worker, and moves those that have ended to `finished`.
void collect(std::list<Worker>& running, std::map<std::size_t, WorkerOutcome>& finished) {
  std::vector<pollfd> requests;
  for (const Worker& worker : running) requests.push_back(worker.poll_request());
  if (poll(requests.data(), requests.size(), longest_poll_ms) < 0 && errno != EINTR) {
    throw_errno("cannot wait for the workers");
  }
  auto worker = running.begin();
  for (const pollfd& request : requests) {
    if (request.revents == 0 || worker->receive()) {
      ++worker;
      continue;
    }
    finished.emplace(worker->index(), worker->finish());
    worker = running.erase(worker);
  }
}

}  // namespace

void run_in_workers(std::size_t count, WorkerLimits limits, const WorkerTask& task,
                    const std::function<bool(std::size_t, const WorkerOutcome&)>& deliver,
                    const std::function<Pace()>& pace) {
  const auto current_pace = [&] { return pace ? pace() : Pace::go_on; };
  if (limits.jobs == 0) {
    for (std::size_t index = 0; index < count && current_pace() == Pace::go_on; ++index) {
      if (!deliver(index, attempt(task, index))) return;
    }
    return;
  }
  // If whoever started us ignores this signal, the workers' exit statuses would be thrown away.
  std::signal(SIGCHLD, SIG_DFL);

  std::list<Worker> running;
  std::map<std::size_t, WorkerOutcome> finished;
  for (std::size_t started = 0; started < count || !running.empty() || !finished.empty();) {
    const Pace now = current_pace();
    if (now != Pace::go_on) count = started;
    if (now == Pace::stop) running.clear();
    // Workers are listed in order of index.
    if (!finished.empty() &&
        (running.empty() || finished.begin()->first < running.front().index())) {
      const auto next = finished.extract(finished.begin());
      if (!deliver(next.key(), next.mapped())) return;
      continue;
    }
    while (started < count && running.size() < limits.jobs) {
      running.emplace_back(task, started++, limits);
    }
    if (!running.empty()) collect(running, finished);
  }
}

WorkerOutcome run_in_worker(WorkerLimits limits, const std::function<std::string()>& task) {
  std::optional<WorkerOutcome> only;
  run_in_workers(
      1, limits, [&](std::size_t) { return task(); },
      [&](std::size_t, const WorkerOutcome& outcome) {
        only = outcome;
        return true;
      });
  return std::move(*only);
}

unsigned available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace faultline::chaos
