#include <benchmark/benchmark.h>

#include "core/wire/decoder.hpp"
#include "core/wire/encoder.hpp"
#include "core/wire/messages/fetch.hpp"

namespace faultline::wire {
namespace {

constexpr Format newest_fetch = FetchRequest::api.format(FetchRequest::api.max_version);

/// The commonest message, with 1 KiB for each of so many partitions.
FetchResponse fetched_from(std::int64_t partitions) {
  FetchResponse response;
  for (std::int32_t index = 0; index < partitions; ++index) {
    partitions_of(response.responses, "orders")
        .push_back({.partition_index = index, .records = Bytes::copy_of(std::string(1024, 'x'))});
  }
  return response;
}

void encode_fetch_response(benchmark::State& state) {
  const FetchResponse response = fetched_from(state.range(0));
  while (state.KeepRunning()) benchmark::DoNotOptimize(encode(response, newest_fetch));
  state.SetItemsProcessed(state.iterations());
}

void decode_fetch_response(benchmark::State& state) {
  const Payload encoded = encode(fetched_from(state.range(0)), newest_fetch);
  while (state.KeepRunning()) {
    if (!decode<FetchResponse>(encoded, newest_fetch)) return state.SkipWithError("malformed");
  }
  state.SetItemsProcessed(state.iterations());
}

BENCHMARK(encode_fetch_response)->Arg(1)->Arg(100);
BENCHMARK(decode_fetch_response)->Arg(1)->Arg(100);

}  // namespace
}  // namespace faultline::wire
