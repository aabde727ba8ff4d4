#include "core/log/checkpoint_file.hpp"

#include "core/log/text_table.hpp"
#include "core/runtime/files.hpp"

namespace faultline::log {
namespace {

std::string format_offsets(const CheckpointFile::Offsets& offsets) {
  std::string lines;
  for (const auto& [name, offset] : offsets) {
    lines += fmt::format("{} {} {}\n", name.topic, name.partition, offset);
  }
  return format_table(offsets.size(), lines);
}

}  // namespace

CheckpointFile::CheckpointFile(Storage& storage, std::string_view name, Duration interval,
                               std::function<Offsets()> collect)
    : storage_(storage),
      path_(storage.path_of(name)),
      interval_(interval),
      collect_(std::move(collect)),
      text_(storage.read_if_present(path_).text()),
      timer_(storage.runtime().clock(), [this] { save([] {}).detach(); }),
      jobs_(storage) {}

CheckpointFile::Offsets CheckpointFile::offsets() const {
  Offsets offsets;
  for (const TextRow& row : parse_table(text_, 3).value_or(std::vector<TextRow>())) {
    TopicPartition name{std::string(row[0])};
    Offset offset;
    if (!parse_natural(row[1], name.partition) || !parse_natural(row[2], offset.value)) return {};
    offsets[std::move(name)] = offset;
  }
  return offsets;
}

Handle CheckpointFile::save(Callback<> done) {
  Handle handle = waiting_.emplace_back(std::move(done)).handle();
  if (!writing_) write();
  return handle;
}

void CheckpointFile::write() {
  timer_.stop();
  if (storage_.failed()) return;
  writing_ = true;
  if (std::string text = format_offsets(collect_()); text != text_) {
    text_ = std::move(text);
    jobs_.add(replace_file(storage_.runtime(), path_, Bytes::copy_of(text_), jobs_.completion()));
  }
  jobs_.then([this, served = std::exchange(waiting_, {})]() mutable {
    writing_ = false;
    if (!waiting_.empty()) write();
    for (Callback<>& done : served) done();
  });
}

}  // namespace faultline::log
