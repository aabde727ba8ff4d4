#include "core/settings/producer_settings.hpp"

#include "core/settings/declaration.hpp"

namespace faultline {
namespace settings {
namespace {

constexpr Named<Acks> ack_levels[] = {
    {"all", Acks::all}, {"-1", Acks::all}, {"1", Acks::leader}, {"0", Acks::none}};

constexpr Named<CompressionType> compression_types[] = {
    {"none", CompressionType::none},     {"gzip", CompressionType::gzip},
    {"snappy", CompressionType::snappy}, {"lz4", CompressionType::lz4},
    {"zstd", CompressionType::zstd},
};

/// A broker remembers this many of a producer's batches.
constexpr std::int32_t max_idempotent_in_flight = 5;

ProducerSettings librdkafka_producer() {
  ProducerSettings producer;
  use_librdkafka_defaults(producer);
  producer.enable_idempotence = false;
  producer.max_in_flight_requests_per_connection = 1'000'000;
  producer.delivery_timeout = 5min;
  producer.batch_size = 1'000'000;
  producer.max_request_size = 1'000'000;
  producer.buffer_memory = 1 << 30;
  return producer;
}

Settings declare_librdkafka_synonyms(ProducerSettings& producer) {
  return {
      synonym(choice("request.required.acks", producer.acks, ack_levels)),
      synonym(number("message.send.max.retries", producer.retries, 0)),
      synonym(number("max.in.flight", producer.max_in_flight_requests_per_connection, 1)),
      synonym(period("message.timeout.ms", producer.delivery_timeout, {.unlimited = 0})),
      synonym(period("queue.buffering.max.ms", producer.linger)),
      synonym(choice("compression.codec", producer.compression_type, compression_types)),
      synonym(number("message.max.bytes", producer.max_request_size, 1000)),
      synonym(number<std::int64_t>("queue.buffering.max.kbytes", producer.buffer_memory, 1, 1024)),
  };
}

std::optional<SettingError> reconcile_idempotence(ProducerSettings& producer,
                                                  const Properties& given, ClientDefaults library) {
  const bool transactional = !producer.transactional_id.empty();
  if (transactional && !given.contains("enable.idempotence")) producer.enable_idempotence = true;
  if (transactional && !producer.enable_idempotence) {
    return SettingError{"transactional.id", "needs enable.idempotence=true"};
  }
  if (!producer.enable_idempotence) return std::nullopt;
  if (producer.acks != Acks::all || producer.retries == 0) {
    if (transactional || given.contains("enable.idempotence")) {
      return SettingError{transactional ? "transactional.id" : "enable.idempotence",
                          producer.retries == 0 ? "needs retries above 0" : "needs acks=all"};
    }
    producer.enable_idempotence = false;
    return std::nullopt;
  }
  constexpr std::string_view in_flight = "max.in.flight.requests.per.connection";
  if (library == ClientDefaults::librdkafka && !given.contains(in_flight) &&
      !given.contains("max.in.flight")) {
    producer.max_in_flight_requests_per_connection = max_idempotent_in_flight;
  }
  if (producer.max_in_flight_requests_per_connection > max_idempotent_in_flight) {
    return SettingError{std::string(in_flight),
                        fmt::format("must be at most {} unless enable.idempotence=false",
                                    max_idempotent_in_flight)};
  }
  return std::nullopt;
}

std::optional<SettingError> reconcile_delivery_timeout(ProducerSettings& producer,
                                                       const Properties& given,
                                                       ClientDefaults library) {
  if (library == ClientDefaults::librdkafka) {
    if (!producer.transactional_id.empty() && !given.contains("delivery.timeout.ms") &&
        !given.contains("message.timeout.ms")) {
      producer.delivery_timeout = producer.transaction_timeout;
    }
    if (producer.delivery_timeout > producer.linger) return std::nullopt;
    return SettingError{"delivery.timeout.ms", "must be above linger.ms"};
  }
  const Duration one_attempt = producer.linger + producer.request_timeout;
  if (producer.delivery_timeout >= one_attempt) return std::nullopt;
  if (given.contains("delivery.timeout.ms")) {
    return SettingError{"delivery.timeout.ms",
                        fmt::format("must be at least linger.ms + request.timeout.ms, which is {}",
                                    to_millis(one_attempt))};
  }
  producer.delivery_timeout = one_attempt;
  return std::nullopt;
}

}  // namespace

Settings declare(ProducerSettings& producer, ClientDefaults library) {
  TimeRange delivery;
  Settings all = declare_shared(producer, library);
  if (library == ClientDefaults::librdkafka) {
    delivery.unlimited = 0;
    append(all, declare_librdkafka_synonyms(producer));
  }
  const Settings in_both_libraries = {
      choice("acks", producer.acks, ack_levels),
      flag("enable.idempotence", producer.enable_idempotence),
      number("retries", producer.retries, 0),
      number("max.in.flight.requests.per.connection",
             producer.max_in_flight_requests_per_connection, 1),
      period("delivery.timeout.ms", producer.delivery_timeout, delivery),
      number("batch.size", producer.batch_size, 0),
      period("linger.ms", producer.linger),
      choice("compression.type", producer.compression_type, compression_types),
      number("max.request.size", producer.max_request_size, 0),
      number("buffer.memory", producer.buffer_memory, 0),
      period("max.block.ms", producer.max_block, {.max = long_max}),
      flag("partitioner.ignore.keys", producer.partitioner_ignore_keys),
      words("transactional.id", producer.transactional_id),
      period("transaction.timeout.ms", producer.transaction_timeout, {.min = 1}),
  };
  append(all, in_both_libraries);
  return all;
}

}  // namespace settings

Result<ProducerSettings, SettingError> parse_producer_settings(const Properties& properties,
                                                               ClientDefaults defaults) {
  using namespace settings;
  auto producer = defaults == ClientDefaults::java ? ProducerSettings() : librdkafka_producer();
  const Settings declared = declare(producer, defaults);
  if (auto error = assign_all(declared, properties, SettingOwner::producer)) return *error;
  if (auto error = reconcile_idempotence(producer, properties, defaults)) return *error;
  if (auto error = reconcile_delivery_timeout(producer, properties, defaults)) return *error;
  reconcile_backoffs(producer, properties, defaults);
  return producer;
}

Properties describe(const ProducerSettings& settings) {
  ProducerSettings producer = settings;
  return settings::print_all(settings::declare(producer, ClientDefaults::java));
}

}  // namespace faultline
