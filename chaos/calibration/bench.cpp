#include "chaos/calibration/bench.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/times.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <future>
#include <sstream>

#include "chaos/hunt/workers.hpp"
#include "core/host/descriptor.hpp"
#include "scenarios/real/node.hpp"

namespace faultline::chaos {
namespace {

using Steady = std::chrono::steady_clock;
using host::Descriptor;

constexpr Duration bench_time = 400ms;

template <class T>
T checked(T result, const char* what) {
  if (result < 0) throw std::system_error(host::last_error(), what);
  return result;
}

Duration median_of(std::vector<Duration> times) {
  const auto middle = times.begin() + std::ssize(times) / 2;
  std::ranges::nth_element(times, middle);
  return *middle;
}

/// Repeats `step` for `bench_time`, and at least three times.
Duration median_time_of(const std::function<void()>& step) {
  std::vector<Duration> times;
  for (const auto end = Steady::now() + bench_time; times.size() < 3 || Steady::now() < end;) {
    const auto began = Steady::now();
    step();
    times.push_back(Steady::now() - began);
  }
  return median_of(std::move(times));
}

std::int64_t per_second(std::size_t bytes, Duration time) {
  return static_cast<std::int64_t>(static_cast<double>(bytes) / to_seconds(time));
}

cpu_set_t usable_cores() {
  cpu_set_t cores;
  checked(sched_getaffinity(0, sizeof cores, &cores), "cannot list the cores");
  return cores;
}

/// Runs `code` on a thread that keeps to the `nth` core that this process may use.
template <class Code>
auto on_core(unsigned nth, Code code) {
  return std::async(std::launch::async, [wanted = nth % available_cores(), code] {
    cpu_set_t cores = usable_cores();
    for (unsigned core = 0, seen = 0; core < CPU_SETSIZE; ++core) {
      if (CPU_ISSET(core, &cores) && seen++ != wanted) CPU_CLR(core, &cores);
    }
    checked(sched_setaffinity(0, sizeof cores, &cores), "cannot keep to a core");
    return code();
  });
}

/// Appends `bytes` to a nameless file and syncs it, again and again.
Duration time_to_write_durably(std::size_t bytes) {
  const std::string directory = std::filesystem::temp_directory_path();
  const Descriptor file(checked(open(directory.c_str(), O_TMPFILE | O_WRONLY, 0600),
                                "cannot make a file in the temporary directory"));
  const std::string block(bytes, 'x');
  std::vector<Duration> syncs;
  median_time_of([&] {
    checked(write(file.number(), block.data(), block.size()), "cannot write to the disk");
    const auto began = Steady::now();
    checked(fdatasync(file.number()), "cannot sync the disk");
    syncs.push_back(Steady::now() - began);
  });
  return median_of(std::move(syncs));
}

/// The two ends of a TCP connection, which block.
struct Loopback {
  Loopback() {
    const Descriptor listener(checked(socket(AF_INET, SOCK_STREAM, 0), "cannot make a socket"));
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    checked(bind(listener.number(), generic, size), "cannot bind to loopback");
    listen(listener.number(), 1);
    getsockname(listener.number(), generic, &size);
    near = Descriptor(socket(AF_INET, SOCK_STREAM, 0));
    checked(connect(near.number(), generic, size), "cannot connect over loopback");
    far = Descriptor(checked(accept(listener.number(), nullptr, nullptr), "cannot accept"));
    const int on = 1;
    for (const Descriptor* end : {&near, &far}) {
      setsockopt(end->number(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    }
  }

  Descriptor near;
  Descriptor far;
};

struct Exchange {
  Duration time;
  /// What one end spent on it.
  Duration cpu;
};

/// Sends `bytes` to another core, which answers with one.
Exchange time_to_exchange(std::size_t bytes) {
  const Loopback ends;
  auto answerer = on_core(1, [&] {
    std::string block(bytes, '\0');
    while (recv(ends.far.number(), block.data(), bytes, MSG_WAITALL) > 0) {
      send(ends.far.number(), block.data(), 1, MSG_NOSIGNAL);
    }
  });
  auto asker = on_core(0, [&] {
    std::string block(bytes, 'x');
    std::int64_t rounds = 0;
    const Duration time = median_time_of([&] {
      send(ends.near.number(), block.data(), bytes, MSG_NOSIGNAL);
      recv(ends.near.number(), block.data(), 1, 0);
      ++rounds;
    });
    return Exchange{time, scenario::read_cpu_clock(CLOCK_THREAD_CPUTIME_ID) / rounds};
  });
  asker.wait();
  shutdown(ends.near.number(), SHUT_RDWR);
  answerer.get();
  return asker.get();
}

/// Two threads spin on one core, and each notes how long it is kept off it.
Duration measure_time_slice() {
  const auto spin = [end = Steady::now() + bench_time] {
    constexpr Duration longest_interrupt = 100us;
    std::vector<Duration> gaps{longest_interrupt};
    for (auto last = Steady::now(), now = last; now < end;
         last = std::exchange(now, Steady::now())) {
      if (now - last > longest_interrupt) gaps.push_back(now - last);
    }
    return median_of(std::move(gaps));
  };
  auto one = on_core(0, spin);
  auto other = on_core(0, spin);
  return (one.get() + other.get()) / 2;
}

Duration to_microseconds(Duration time) {
  return std::chrono::round<std::chrono::microseconds>(time);
}

}  // namespace

scenario::DiskSpec measure_disk() {
  constexpr std::size_t small = 4 << 10;
  constexpr std::size_t large = 32 << 20;
  constexpr int crowd = 8;
  const Duration alone = time_to_write_durably(small);
  std::vector<std::future<Duration>> together;
  for (int writer = 0; writer < crowd; ++writer) {
    together.push_back(std::async(std::launch::async, time_to_write_durably, small));
  }
  // Syncs that wait together share a flush. What each further one adds is what the drive does for
  // them one at a time.
  const Duration own_share =
      std::clamp((together.front().get() - alone) / (crowd - 1), Duration(), alone);
  together.clear();
  return {.sync_latency = to_microseconds(alone - own_share),
          .seek_latency = to_microseconds(own_share),
          .bytes_per_s = per_second(large, time_to_write_durably(large))};
}

scenario::NetworkSpec measure_loopback() {
  constexpr std::size_t large = 4 << 20;
  // Its delay is all in the two ends' CPU time and in waking a core, which are counted there.
  return {.latency = {},
          .jitter = {},
          .cross_rack_latency = {},
          .bytes_per_s = per_second(large, time_to_exchange(large).time)};
}

scenario::SharedHost measure_cores() {
  const Exchange ping = time_to_exchange(1);
  const auto memory = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return {.cores = static_cast<int>(available_cores()),
          .time_slice = to_microseconds(measure_time_slice()),
          .wake_up = to_microseconds(std::max(ping.time / 2 - ping.cpu, Duration())),
          .cache_size = memory};
}

Duration cpu_used_by_others() {
  const cpu_set_t cores = usable_cores();
  tms own{};
  times(&own);
  std::int64_t ticks = -own.tms_utime - own.tms_cutime;
  std::ifstream stat("/proc/stat");
  std::string line;
  // The first line adds up those that follow, which read "cpuN USER NICE ...".
  std::getline(stat, line);
  while (std::getline(stat, line) && line.starts_with("cpu")) {
    unsigned core = 0;
    std::int64_t user = 0;
    std::int64_t nice = 0;
    std::istringstream(line.substr(3)) >> core >> user >> nice;
    if (CPU_ISSET(core, &cores)) ticks += user + nice;
  }
  return Duration(1s) / sysconf(_SC_CLK_TCK) * ticks;
}

}  // namespace faultline::chaos
