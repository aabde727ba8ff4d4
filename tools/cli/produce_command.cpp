#include "core/client/producer/producer.hpp"
#include "core/settings/text.hpp"
#include "tools/cli/terminal.hpp"
#include "tools/cli/tool_session.hpp"

namespace faultline::cli {
namespace {

constexpr ToolOption produce_options[] = {
    {"--topic", "NAME", "The topic to write to"},
    {"--property", "NAME=VALUE", "How to read a line: parse.key, key.separator, parse.headers..."},
    {"--producer-property", "NAME=VALUE", "A producer setting; may be repeated"},
    {"--producer.config", "FILE", "Producer settings, as a .properties file"},
    {"--compression-codec", "CODEC", "none, gzip, snappy, lz4 or zstd"},
    {"--request-required-acks", "ACKS", "0, 1, or by default all"},
    {"--sync", nullptr, "Wait for each record's acknowledgement before the next"},
};

constexpr AbsentOption absent_from_produce[] = {
    {"--broker-list", "use --bootstrap-server"},
    {"--reader-property", "use --property"},
    {"--command-property", "use --producer-property"},
    {"--batch-size", "use --producer-property batch.size=BYTES"},
    {"--timeout", "use --producer-property linger.ms=MS"},
};

constexpr std::string_view reader_properties[] = {
    "parse.key",         "key.separator",         "parse.headers", "headers.delimiter",
    "headers.separator", "headers.key.separator", "ignore.error",  "null.marker"};

/// Reads a line as Kafka's console producer does: headers, key and value, the first two if asked.
class LineParser {
 public:
  explicit LineParser(const LineProperties& properties)
      : parse_key_(properties.flag("parse.key")),
        parse_headers_(properties.flag("parse.headers")),
        ignore_error_(properties.flag("ignore.error")),
        key_separator_(separator(properties, "key.separator", "\t")),
        headers_delimiter_(separator(properties, "headers.delimiter", "\t")),
        headers_separator_(separator(properties, "headers.separator", ",")),
        headers_key_separator_(separator(properties, "headers.key.separator", ":")),
        null_marker_(properties.text("null.marker")) {}

  /// The record views `line` and the parser. The error says what the line lacks.
  Result<client::ProducerRecord, std::string> parse(std::string_view line) {
    client::ProducerRecord record;
    headers_.clear();
    if (parse_headers_) {
      const auto list = take_until(line, headers_delimiter_);
      if (!list && !ignore_error_) return "has no headers.delimiter " + quote(headers_delimiter_);
      if (list && bytes_of(*list) && !read_headers(*list)) {
        return "has a header without " + quote(headers_key_separator_);
      }
    }
    if (parse_key_) {
      const auto key = take_until(line, key_separator_);
      if (!key && !ignore_error_) return "has no key.separator " + quote(key_separator_);
      if (key) record.key = bytes_of(*key);
    }
    record.headers = headers_;
    record.value = bytes_of(line);
    return record;
  }

 private:
  static std::string separator(const LineProperties& properties, std::string_view name,
                               const char* by_default) {
    std::string text = properties.text(name).value_or(by_default);
    if (text.empty()) throw UsageError(fmt::format("--property {} cannot be empty", name));
    return text;
  }

  static std::optional<std::string_view> take_until(std::string_view& text, std::string_view mark) {
    const std::size_t end = text.find(mark);
    if (end == std::string_view::npos) return std::nullopt;
    return std::exchange(text, text.substr(end + mark.size())).substr(0, end);
  }

  std::optional<ByteView> bytes_of(std::string_view text) const {
    return text == null_marker_ ? std::nullopt : std::optional(as_bytes(text));
  }

  bool read_headers(std::string_view list) {
    while (!list.empty()) {
      const auto first = take_until(list, headers_separator_);
      std::string_view header = first ? *first : std::exchange(list, {});
      const auto key = take_until(header, headers_key_separator_);
      if (!key && !ignore_error_) return false;
      headers_.push_back({key.value_or(header), key ? bytes_of(header) : std::nullopt});
    }
    return true;
  }

  bool parse_key_;
  bool parse_headers_;
  bool ignore_error_;
  std::string key_separator_;
  std::string headers_delimiter_;
  std::string headers_separator_;
  std::string headers_key_separator_;
  std::optional<std::string> null_marker_;
  std::vector<wire::RecordHeader> headers_;
};

/// The lines of standard input, until it ends or a signal asks for a stop. It reads only while it
/// waits for one.
class InputLines : private Connection::Receiver {
 public:
  InputLines(ToolSession& session, std::size_t longest) : session_(session), longest_(longest) {
    auto input = session.loop().standard_input();
    if (!input) throw std::system_error(input.error(), "cannot read stdin");
    input_ = std::move(*input);
    input_->start(*this);
    Callback<> stop = [] {};
    stop_signal_ = stop.handle();
    session.loop().on_stop_signal(std::move(stop));
  }

  /// Without its line end. The view lasts until the next call.
  std::optional<std::string_view> next() {
    std::size_t end = buffer_.find('\n', start_);
    while (end == std::string::npos && !ended_ && stop_signal_.pending()) {
      buffer_.erase(0, std::exchange(start_, 0));
      if (buffer_.size() > longest_) throw ToolError("a line is longer than max.request.size");
      const std::size_t searched = buffer_.size();
      read_more();
      end = buffer_.find('\n', searched);
    }
    if (end == std::string::npos && (!ended_ || start_ >= buffer_.size())) return std::nullopt;
    end = std::min(end, buffer_.size());
    std::string_view line = std::string_view(buffer_).substr(start_, end - start_);
    start_ = end + 1;
    if (line.ends_with('\r')) line.remove_suffix(1);
    return line;
  }

 private:
  void read_more() {
    input_->set_reading(true);
    session_.run_until([this] { return !arrived_.empty() || ended_ || !stop_signal_.pending(); });
    input_->set_reading(false);
    if (error_) throw ToolError("cannot read stdin: " + error_.message());
    buffer_ += std::exchange(arrived_, {}).flatten().text();
  }
  void on_data(Payload data) override { arrived_.append(std::move(data)); }
  void on_closed(std::error_code error) override {
    ended_ = true;
    error_ = error;
  }

  ToolSession& session_;
  std::size_t longest_;
  std::unique_ptr<Connection> input_;
  Handle stop_signal_;
  Payload arrived_;
  std::string buffer_;
  std::size_t start_ = 0;
  bool ended_ = false;
  std::error_code error_;
};

/// A producer that blocks as Java's does, and counts what fails.
class BlockingProducer : private client::ProducerListener {
 public:
  BlockingProducer(ToolSession& session, const ProducerSettings& settings)
      : session_(session),
        max_block_(settings.max_block),
        producer_(session.runtime(), settings, *this) {}

  /// The record's token is its line's number.
  void send(const client::ProducerRecord& record) {
    ++sent_;
    auto admission = producer_.send(record);
    if (admission && *admission != client::Admission::accepted) admission = wait_to_send(record);
    if (!admission) note_failure({&record.token, 1}, admission.error());
  }

  void flush() {
    session_.finish(producer_.flush([] {}));
  }

  void check_outcome() const {
    if (failed_ == 0) return;
    throw ToolError(fmt::format("{} of {} records were not acknowledged", failed_, sent_));
  }

 private:
  Result<client::Admission, wire::ErrorCode> wait_to_send(const client::ProducerRecord& record) {
    Clock& clock = session_.runtime().clock();
    const Instant deadline = clock.now() + max_block_;
    while (true) {
      progressed_ = false;
      session_.run_until([this] { return progressed_; }, deadline - clock.now());
      const auto admission = producer_.send(record);
      if (!admission || *admission == client::Admission::accepted) return admission;
      if (clock.now() < deadline) continue;
      throw ToolError(fmt::format("line {} was not sent within max.block.ms: {}", record.token,
                                  *admission == client::Admission::no_metadata
                                      ? fmt::format("topic {} does not exist", record.topic)
                                      : "the brokers are not taking records"));
    }
  }

  void note_failure(std::span<const client::RecordToken> lines, wire::ErrorCode error) {
    failed_ += lines.size();
    const std::string others =
        lines.size() > 1 ? fmt::format(" and {} more", lines.size() - 1) : "";
    print_error(fmt::format("line {}{}: {}", lines.front(), others, error));
  }
  void on_delivery(const client::Delivery& delivery) override {
    if (delivery.error != wire::ErrorCode::none) note_failure(delivery.records, delivery.error);
  }
  void on_progress() override { progressed_ = true; }

  ToolSession& session_;
  Duration max_block_;
  client::Producer producer_;
  bool progressed_ = false;
  std::size_t sent_ = 0;
  std::size_t failed_ = 0;
};

void run_produce(const ToolArguments& arguments) {
  const std::string topic = checked_topic_name(arguments.text("--topic"));
  LineParser parser(LineProperties(arguments, reader_properties));
  Properties flags;
  if (arguments.has("--compression-codec"))
    flags["compression.type"] = arguments.text("--compression-codec");
  if (arguments.has("--request-required-acks"))
    flags["acks"] = arguments.text("--request-required-acks");
  const ProducerSettings settings = producer_settings(arguments, flags);
  const bool sync = arguments.has("--sync");

  ToolSession session(settings);
  BlockingProducer producer(session, settings);
  InputLines lines(session, settings.max_request_size);
  try {
    for (client::RecordToken number = 1; const auto line = lines.next(); ++number) {
      auto record = parser.parse(*line);
      if (!record) throw ToolError(fmt::format("line {} {}", number, record.error()));
      record->topic = topic;
      record->token = number;
      producer.send(*record);
      if (sync) producer.flush();
    }
  } catch (const ToolError&) {
    // The lines before a bad one are still delivered.
    producer.flush();
    throw;
  }
  producer.flush();
  producer.check_outcome();
}

}  // namespace

const Tool produce_tool{"produce", "Write each line of stdin to a topic as a record",
                        produce_options, run_produce, absent_from_produce};

}  // namespace faultline::cli
