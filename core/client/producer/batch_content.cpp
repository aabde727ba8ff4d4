#include "core/client/producer/batch_content.hpp"

#include <algorithm>

namespace faultline::client {

std::size_t CompressionEstimate::expected_size(std::size_t plain_size) const {
  if (type_ == CompressionType::none) return plain_size;
  constexpr double margin = 1.05;
  const auto records = static_cast<double>(plain_size - wire::batch_header_size);
  return wire::batch_header_size + static_cast<std::size_t>(records * ratio_ * margin);
}

void CompressionEstimate::observe(std::size_t plain_size, std::size_t compressed_size) {
  constexpr double improving_step = 0.005;
  constexpr double worsening_step = 0.05;
  const double observed = static_cast<double>(compressed_size) / static_cast<double>(plain_size);
  ratio_ =
      std::max(observed, observed > ratio_ ? ratio_ + worsening_step : ratio_ - improving_step);
}

bool BatchContent::fits(const wire::NewRecord& record, std::size_t limit) const {
  return open() && compression_->expected_size(builder_.size_with(record)) <= limit;
}

void BatchContent::add(const wire::NewRecord& record, RecordToken token) {
  builder_.add(record);
  tokens_.push_back(token);
}

std::size_t BatchContent::size() const {
  return encoded_ ? encoded_->size() : compression_->expected_size(builder_.size());
}

const Bytes& BatchContent::encode(const wire::ProducerStamp& stamp, Runtime& runtime) {
  if (!encoded_) {
    const std::size_t plain_size = builder_.size();
    builder_.charge(runtime);
    encoded_ = builder_.build(stamp);
    compression_->observe(plain_size, encoded_->size());
  } else if (encoded_->producer() != stamp) {
    runtime.charge(Work::checksum_byte, encoded_->size());
    encoded_ = encoded_->stamped(stamp);
  }
  return encoded_->bytes();
}

std::pair<BatchContent, BatchContent> BatchContent::halves() const {
  compression_->reset();
  std::pair halves{BatchContent(*compression_), BatchContent(*compression_)};
  wire::RecordReader reader(*encoded_);
  for (std::size_t index = 0; const auto record = reader.next(); ++index) {
    const std::vector<wire::RecordHeader> headers = record->headers();
    BatchContent& half = index < tokens_.size() / 2 ? halves.first : halves.second;
    half.add({record->timestamp, record->key, record->value, headers}, tokens_[index]);
  }
  return halves;
}

}  // namespace faultline::client
