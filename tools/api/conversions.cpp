#include "tools/api/conversions.hpp"

#include "core/settings/text.hpp"

namespace faultline {
namespace {

class KafkaCategory final : public std::error_category {
 public:
  const char* name() const noexcept override { return "kafka"; }
  std::string message(int code) const override {
    return wire::name(static_cast<wire::ErrorCode>(code));
  }
};

std::optional<std::string> copy_of(const std::optional<ByteView>& bytes) {
  return bytes ? std::optional<std::string>(as_text(*bytes)) : std::nullopt;
}

}  // namespace

const std::error_category& kafka_category() {
  static const KafkaCategory category;
  return category;
}

std::error_code api::to_error(wire::ErrorCode code) {
  if (code == wire::ErrorCode::none) return {};
  return {static_cast<int>(code), kafka_category()};
}

Record api::to_record(const TopicPartition& partition, const wire::Record& record) {
  Record copy{.partition = partition.partition,
              .offset = record.offset.value,
              .timestamp = record.timestamp};
  copy.topic = partition.topic;
  copy.key = copy_of(record.key);
  copy.value = copy_of(record.value);
  for (const wire::RecordHeader& header : record.headers()) {
    copy.headers.push_back({std::string(header.key), copy_of(header.value)});
  }
  return copy;
}

Properties api::to_properties(const Config& config) {
  const auto protocol = config.find("security.protocol");
  if (protocol != config.end() && lower_case(protocol->second) != "plaintext") {
    throw std::invalid_argument("security.protocol: these clients have only PLAINTEXT");
  }
  return {config.begin(), config.end()};
}

}  // namespace faultline
