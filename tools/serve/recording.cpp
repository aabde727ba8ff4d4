#include "tools/serve/recording.hpp"

#include <filesystem>
#include <fstream>

#include "core/wire/record_batch.hpp"
#include "scenarios/checks/transfer.hpp"
#include "scenarios/checks/wording.hpp"
#include "tools/serve/served_run.hpp"

namespace faultline::serve {
namespace {

constexpr std::string_view signature = "Faultline recording\n";
constexpr std::uint32_t recording_format = 1;
/// Far more than the largest scenario, which is the most that a frame holds.
constexpr std::uint32_t largest_frame = 64 << 20;

void write_number(std::ostream& out, std::uint32_t number) {
  std::array<std::uint8_t, sizeof number> bytes{};
  store_big_endian(bytes.data(), number);
  out << as_text(bytes);
}

void write_frame(std::ostream& out, const auto& message) {
  const Bytes content = wire::encode(message, scenario::transfer_format).flatten();
  write_number(out, static_cast<std::uint32_t>(content.size()));
  write_number(out, wire::crc32c(content.view()));
  out << content.text();
}

/// Why a recording cannot be read any further.
class Flaw : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws Flaw.
class Reader {
 public:
  explicit Reader(const std::string& path) : in_(path, std::ios::binary) {
    read(signature.size());
    const std::uint32_t format = read_number();
    if (format == recording_format) return;
    throw Flaw(fmt::format("has format {}, and this version of Faultline reads format {}", format,
                           recording_format));
  }

  template <class Message>
  Message next() {
    const std::streamoff position = in_.tellg();
    const std::uint32_t size = read_number();
    const std::uint32_t checksum = read_number();
    std::optional<Message> message;
    if (size <= largest_frame) {
      const Bytes content = read(size);
      if (wire::crc32c(content.view()) == checksum) {
        message = wire::decode<Message>(content, scenario::transfer_format);
      }
    }
    if (!message) throw Flaw(fmt::format("is damaged at byte {}", position));
    return std::move(*message);
  }

 private:
  Bytes read(std::size_t size) {
    ByteWriter bytes(size);
    if (!in_.read(reinterpret_cast<char*>(bytes.grow(size)), static_cast<std::streamsize>(size))) {
      throw Flaw("is cut short");
    }
    return bytes.finish();
  }
  std::uint32_t read_number() {
    return load_big_endian<std::uint32_t>(read(sizeof(std::uint32_t)).data());
  }

  std::ifstream in_;
};

/// Thrown from the timer that ends an inspection.
struct TimeToLook {};

/// Feeds `run` until it has concluded.
scenario::RunResult play(Reader& reader, ServedRun& run) {
  std::optional<Duration> parted_at;
  while (true) {
    auto arrival = reader.next<Arrival>();
    run.advance_to(arrival.at);
    if (!parted_at && arrival.events != run.inside().simulation().events()) parted_at = arrival.at;
    if (arrival.kind != Arrival::Kind::end) {
      run.admit(std::move(arrival));
      continue;
    }
    scenario::RunResult result = run.conclude(arrival.data.text());
    if (parted_at) {
      result.warnings.push_back(fmt::format(
          "by {} the cluster had parted from the recording, and recorded clients do not adapt",
          scenario::duration_text(*parted_at)));
    }
    return result;
  }
}

}  // namespace

void begin_recording(std::ostream& out, const Terms& terms) {
  out << signature;
  write_number(out, recording_format);
  write_frame(out, terms);
}

void record(std::ostream& out, const Arrival& arrival) { write_frame(out, arrival); }

void seal_recording(std::ostream& out, std::uint64_t trace_hash) {
  record(out, {.kind = Arrival::Kind::seal, .subject = trace_hash});
}

bool is_recording(const std::string& path) {
  // What is read from a pipe could not be put back.
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  std::string start(signature.size(), '\0');
  std::ifstream file(path, std::ios::binary);
  start.resize(file.read(start.data(), std::ssize(start)).gcount());
  return !start.empty() && signature.starts_with(start);
}

Result<Recording, scenario::LoadError> open_recording(const std::string& path,
                                                      std::optional<Duration> until) {
  Recording recording{path};
  Duration reached{};
  try {
    Reader reader(path);
    recording.terms = reader.next<Terms>();
    auto arrival = reader.next<Arrival>();
    for (; arrival.kind < Arrival::Kind::end; arrival = reader.next<Arrival>())
      reached = arrival.at;
    reached = std::max(reached, arrival.at);
    recording.trace_hash = reader.next<Arrival>().subject;
    return recording;
  } catch (const Flaw& flaw) {
    if (until && *until < reached) return recording;
    const std::string remedy =
        fmt::format("; --until can show its first {}ms", to_millis(reached - 1ns));
    return scenario::LoadError{
        fmt::format("{}: the recording {}{}", path, flaw.what(), reached > 1ms ? remedy : "")};
  }
}

scenario::Inspection replay(const Recording& recording, const scenario::Scenario& scenario,
                            const scenario::RunOptions& options, std::optional<Duration> until) {
  Reader reader(recording.path);
  ServedRun run(scenario, reader.next<Terms>(), options);
  Handle alarm;
  if (until) alarm = run.inside().simulation().after(*until + 1ns, [] { throw TimeToLook(); });

  scenario::Inspection inspection;
  try {
    inspection.result = play(reader, run);
    inspection.result.recording = recording.path;
  } catch (const TimeToLook&) {
    inspection.stopped = true;
  }
  if (until) inspection.snapshot = run.inside().snapshot();
  return inspection;
}

}  // namespace faultline::serve
