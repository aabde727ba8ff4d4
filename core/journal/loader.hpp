#pragma once

#include <functional>

#include "core/journal/journal.hpp"
#include "core/runtime/retry.hpp"
#include "core/wire/record_reader.hpp"

namespace faultline::journal {

/// Reads one partition of a journal from end to end, a slice at a time. After an error, or a batch
/// that is damaged, it tries again from there: going on would serve what is stale.
class Loader {
 public:
  struct Handlers {
    /// Returns whether it understood the record.
    std::function<bool(const wire::BatchHeader&, const wire::Record&)> on_record;
    /// May be left out.
    std::function<void(const wire::Marker&)> on_marker;
    /// It may destroy the loader.
    Callback<> on_end;
  };

  Loader(Runtime& runtime, Journal& journal, std::int32_t partition, Duration delay,
         Handlers handlers);

 private:
  void read();
  wire::ErrorCode replay(Journal::Chunk chunk);
  bool replay(const wire::RecordBatch& batch);

  Runtime& runtime_;
  Journal& journal_;
  std::int32_t partition_;
  Handlers handlers_;
  Offset next_{0};
  Handle read_;
  Retry retry_;
};

}  // namespace faultline::journal
