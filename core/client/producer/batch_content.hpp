#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "core/client/producer/producer_types.hpp"
#include "core/runtime/runtime.hpp"
#include "core/wire/batch_builder.hpp"

namespace faultline::client {

/// How far a topic's batches are expected to shrink, so that batch.size can limit their compressed
/// size before they are compressed. It is slow to trust an improvement.
class CompressionEstimate {
 public:
  explicit CompressionEstimate(CompressionType type) : type_(type) {}

  CompressionType type() const { return type_; }
  /// For a whole batch, with its header.
  std::size_t expected_size(std::size_t plain_size) const;
  void observe(std::size_t plain_size, std::size_t compressed_size);
  /// After a batch has turned out too large.
  void reset() { ratio_ = std::max(ratio_, 1.0); }

 private:
  CompressionType type_;
  double ratio_ = 1;
};

/// The records of one batch. It is open for more until it is first encoded.
class BatchContent {
 public:
  /// `compression` has to outlive it.
  explicit BatchContent(CompressionEstimate& compression)
      : compression_(&compression), builder_(compression.type()) {}

  bool open() const { return !encoded_; }
  /// Whether it would stay within `limit` bytes.
  bool fits(const wire::NewRecord& record, std::size_t limit) const;
  void add(const wire::NewRecord& record, RecordToken token);

  /// As it will be sent: an estimate while it is open.
  std::size_t size() const;
  std::int32_t record_count() const { return static_cast<std::int32_t>(tokens_.size()); }
  std::vector<RecordToken> take_tokens() { return std::move(tokens_); }

  /// Compresses only the first time.
  const Bytes& encode(const wire::ProducerStamp& stamp, Runtime& runtime);
  /// Of a batch that has been encoded, and has several records.
  std::pair<BatchContent, BatchContent> halves() const;

 private:
  CompressionEstimate* compression_;
  wire::BatchBuilder builder_;
  std::optional<wire::RecordBatch> encoded_;
  std::vector<RecordToken> tokens_;
};

}  // namespace faultline::client
