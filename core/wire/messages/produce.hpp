#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/runtime/ids.hpp"
#include "core/runtime/payload.hpp"
#include "core/wire/api.hpp"
#include "core/wire/error_code.hpp"

namespace faultline::wire {

struct ProduceResponse {
  struct RecordError {
    std::int32_t batch_index = 0;
    std::optional<std::string> batch_index_error_message;

    static void fields(auto& self, auto& io) {
      io(self.batch_index, self.batch_index_error_message);
    }
    bool operator==(const RecordError&) const = default;
  };

  struct Partition {
    std::int32_t index = 0;
    ErrorCode error_code = ErrorCode::none;
    Offset base_offset;
    WallTime log_append_time_ms = no_timestamp;
    Offset log_start_offset;
    std::vector<RecordError> record_errors;
    std::optional<std::string> error_message;

    static void fields(auto& self, auto& io) {
      io(self.index, self.error_code, self.base_offset, self.log_append_time_ms);
      if (io.since(5)) io(self.log_start_offset);
      if (io.since(8)) io(self.record_errors, self.error_message);
    }
    bool operator==(const Partition&) const = default;
  };

  struct Topic {
    std::string name;
    std::vector<Partition> partition_responses;

    static void fields(auto& self, auto& io) { io(self.name, self.partition_responses); }
    bool operator==(const Topic&) const = default;
  };

  std::vector<Topic> responses;
  Millis throttle_time_ms{};

  static void fields(auto& self, auto& io) { io(self.responses, self.throttle_time_ms); }
  bool operator==(const ProduceResponse&) const = default;
};

struct ProduceRequest {
  /// librdkafka before 2.11.1 compresses only if version 0 is advertised.
  static constexpr Api api{.key = ApiKey::produce,
                           .min_version = 3,
                           .max_version = 9,
                           .first_flexible = 9,
                           .advertised_min_version = 0};
  using Response = ProduceResponse;

  struct Partition {
    std::int32_t index = 0;
    Payload records;

    static void fields(auto& self, auto& io) { io(self.index, self.records); }
    bool operator==(const Partition&) const = default;
  };

  struct Topic {
    std::string name;
    std::vector<Partition> partition_data;

    static void fields(auto& self, auto& io) { io(self.name, self.partition_data); }
    bool operator==(const Topic&) const = default;
  };

  std::optional<std::string> transactional_id;
  /// 0, 1, or -1 for all. With 0 no response is sent.
  std::int16_t acks = -1;
  Millis timeout_ms{};
  std::vector<Topic> topic_data;

  static void fields(auto& self, auto& io) {
    io(self.transactional_id, self.acks, self.timeout_ms, self.topic_data);
  }
  bool operator==(const ProduceRequest&) const = default;
};

}  // namespace faultline::wire
