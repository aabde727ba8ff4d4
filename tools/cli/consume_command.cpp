#include <poll.h>
#include <unistd.h>

#include <csignal>

#include "core/client/consumer/consumer.hpp"
#include "tools/cli/terminal.hpp"
#include "tools/cli/tool_session.hpp"

namespace faultline::cli {
namespace {

constexpr ToolOption consume_options[] = {
    {"--topic", "NAME", "The topic to read"},
    {"--from-beginning", nullptr, "Without a committed offset, start at the earliest record"},
    {"--group", "ID", "Read as a member of this group, and commit"},
    {"--partition", "N", "Read this partition only"},
    {"--offset", "N", "Where to start in --partition: a number, earliest or latest"},
    {"--max-messages", "N", "Stop after this many records"},
    {"--timeout-ms", "MS", "Stop when no record has come for this long"},
    {"--isolation-level", "LEVEL", "read_committed, or by default read_uncommitted"},
    {"--property", "NAME=VALUE",
     "How to print a record: print.key, print.offset, key.separator..."},
    {"--consumer-property", "NAME=VALUE", "A consumer setting; may be repeated"},
    {"--consumer.config", "FILE", "Consumer settings, as a .properties file"},
};

constexpr AbsentOption absent_from_consume[] = {
    {"--include", "name one --topic"},
    {"--formatter", "use --property"},
    {"--formatter-property", "use --property"},
    {"--command-property", "use --consumer-property"},
};

constexpr std::string_view formatter_properties[] = {
    "print.timestamp", "print.partition", "print.offset",   "print.headers",     "print.key",
    "print.value",     "key.separator",   "line.separator", "headers.separator", "null.literal"};

/// How long an idle consumer takes to notice that its reader has gone.
constexpr Duration idle_check_interval = 200ms;
constexpr Duration close_timeout = 5s;

/// Prints a record as Kafka's console consumer does.
class RecordFormatter {
 public:
  explicit RecordFormatter(const LineProperties& properties)
      : timestamp_(properties.flag("print.timestamp")),
        partition_(properties.flag("print.partition")),
        offset_(properties.flag("print.offset")),
        headers_(properties.flag("print.headers")),
        key_(properties.flag("print.key")),
        value_(properties.flag("print.value", true)),
        separator_(properties.text("key.separator").value_or("\t")),
        line_separator_(properties.text("line.separator").value_or("\n")),
        headers_separator_(properties.text("headers.separator").value_or(",")),
        null_(properties.text("null.literal").value_or("null")) {}

  void learn_timestamp_type(ToolSession& session, const std::string& topic) {
    if (!timestamp_) return;
    timestamp_type_ =
        value_of(session.configs(wire::ResourceType::topic, topic), "message.timestamp.type");
  }

  void append(std::string& out, std::int32_t partition, const wire::Record& record) const {
    bool first = true;
    const auto field = [&](std::string_view text) {
      if (!std::exchange(first, false)) out += separator_;
      out += text;
    };
    if (timestamp_)
      field(fmt::format("{}:{}", timestamp_type_, record.timestamp.time_since_epoch().count()));
    if (partition_) field(fmt::format("Partition:{}", partition));
    if (offset_) field(fmt::format("Offset:{}", record.offset));
    if (headers_) field(format_headers(record));
    if (key_) field(text_of(record.key));
    if (value_) field(text_of(record.value));
    out += line_separator_;
  }

 private:
  std::string_view text_of(const std::optional<ByteView>& bytes) const {
    return bytes ? as_text(*bytes) : null_;
  }
  std::string format_headers(const wire::Record& record) const {
    std::string list;
    for (const auto& [key, value] : record.headers()) {
      list += fmt::format("{}{}:{}", list.empty() ? "" : headers_separator_, key, text_of(value));
    }
    return list.empty() ? "NO_HEADERS" : list;
  }

  bool timestamp_;
  bool partition_;
  bool offset_;
  bool headers_;
  bool key_;
  bool value_;
  std::string separator_;
  std::string line_separator_;
  std::string headers_separator_;
  std::string null_;
  std::string timestamp_type_;
};

struct ReadingPlan {
  std::string topic;
  ConsumerSettings settings;
  std::optional<std::int64_t> partition;
  std::optional<std::int64_t> offset;
  std::int64_t max_messages = 0;
  Duration timeout{};
};

ReadingPlan plan_reading(const ToolArguments& arguments) {
  arguments.only_with("--partition", {"--offset"});
  arguments.exclude("--offset", "--from-beginning");
  arguments.exclude("--group", "--partition");
  const auto timeout = arguments.number("--timeout-ms", 0);
  // Not one initialiser: if that throws after passing over `settings`, GCC 12 destroys them twice.
  ReadingPlan plan;
  plan.topic = checked_topic_name(arguments.text("--topic"));
  plan.partition = arguments.number("--partition", 0);
  plan.max_messages = arguments.number("--max-messages", 0, INT64_MAX).value_or(INT64_MAX);
  plan.timeout = timeout ? *timeout * 1ms : forever;
  Properties flags;
  if (arguments.has("--group")) flags["group.id"] = arguments.text("--group");
  if (arguments.has("--from-beginning")) flags["auto.offset.reset"] = "earliest";
  if (arguments.has("--isolation-level")) {
    flags["isolation.level"] = arguments.text("--isolation-level");
  }
  if (arguments.has("--offset")) {
    const std::string& offset = arguments.text("--offset");
    const bool is_an_end = offset == "earliest" || offset == "latest";
    // An offset that the log does not hold is an error, and no reason to read from elsewhere.
    flags["auto.offset.reset"] = is_an_end ? offset : "none";
    if (!is_an_end) plan.offset = arguments.number("--offset", 0, INT64_MAX);
  }
  plan.settings = consumer_settings(arguments, flags);
  if (plan.partition) plan.settings.group_id.clear();
  return plan;
}

bool stdout_has_no_reader() {
  pollfd output{.fd = STDOUT_FILENO};
  return ::poll(&output, 1, 0) > 0;
}

class ConsoleConsumer : private client::ConsumerListener {
 public:
  ConsoleConsumer(ReadingPlan plan, RecordFormatter formatter)
      : plan_(std::move(plan)),
        formatter_(std::move(formatter)),
        session_(plan_.settings),
        consumer_(session_.runtime(), plan_.settings, *this),
        idle_since_(now()) {
    session_.loop().on_stop_signal([this] { stopping_ = true; });
  }

  /// Leaves the group at just the records that were not printed, however it ends.
  void run() {
    try {
      if (begin()) {
        while (goes_on()) print_next();
      }
    } catch (const std::exception&) {
      close();
      throw;
    }
    close();
  }

 private:
  Instant now() { return session_.runtime().clock().now(); }

  bool goes_on() {
    return !stopping_ && printed_ < plan_.max_messages && now() - idle_since_ <= plan_.timeout;
  }

  void idle() { stopping_ = stopping_ || stdout_has_no_reader(); }

  /// False if the time was up before the topic came to exist.
  bool begin() {
    const auto missing = [this] { return session_.topics(std::vector{plan_.topic}).empty(); };
    const bool is_new = missing();
    if (is_new)
      print_warning(fmt::format("waiting for topic {}, which does not exist", plan_.topic));
    while (is_new && missing()) {
      session_.run_until([this] { return stopping_; }, idle_check_interval);
      idle();
      if (!goes_on()) return false;
    }
    formatter_.learn_timestamp_type(session_, plan_.topic);
    if (plan_.settings.group_id.empty()) {
      assign(is_new);
    } else {
      consumer_.subscribe({plan_.topic});
    }
    return true;
  }

  void assign(bool topic_is_new) {
    std::vector<TopicPartition> partitions;
    for (const auto& partition : session_.topic(plan_.topic).partitions) {
      const std::int32_t index = partition.partition_index;
      if (plan_.partition.value_or(index) == index) partitions.push_back({plan_.topic, index});
    }
    if (partitions.empty()) {
      throw ToolError(
          fmt::format("Topic '{}' has no partition {}.", plan_.topic, plan_.partition.value_or(0)));
    }
    consumer_.assign(partitions);
    for (const TopicPartition& partition : partitions) {
      if (plan_.offset) {
        consumer_.seek(partition, {Offset(*plan_.offset)});
      } else if (topic_is_new) {
        consumer_.seek_to_beginning(partition);
      }
    }
  }

  void print_next() {
    std::optional<client::Consumer::PollResult> polled;
    session_.finish(consumer_.poll(idle_check_interval,
                                   [&](auto result) { polled.emplace(std::move(result)); }));
    if (!*polled) throw ToolError(polled->error().message);
    if ((*polled)->empty()) return idle();

    // Until they are out, all of these records count as unprinted.
    std::map<TopicPartition, Offset> left_over;
    std::string text;
    std::int64_t count = 0;
    for (const auto& [partition, records] : **polled) {
      unprinted_.emplace(partition, records.front().offset);
      for (const wire::Record& record : records) {
        if (printed_ + count == plan_.max_messages) {
          left_over.emplace(partition, record.offset);
          break;
        }
        formatter_.append(text, partition.partition, record);
        ++count;
      }
    }
    if (!write_out(text)) return;
    unprinted_ = std::move(left_over);
    printed_ += count;
    idle_since_ = now();
  }

  bool write_out(std::string_view text) {
    try {
      print(text);
    } catch (const std::system_error& error) {
      if (error.code() != std::errc::broken_pipe) throw;
      stopping_ = true;
      return false;
    }
    return true;
  }

  void close() {
    for (const auto& [partition, offset] : unprinted_) consumer_.seek(partition, {offset});
    session_.finish(consumer_.close(close_timeout, [] {}));
    print_note(fmt::format("Processed a total of {} messages", printed_));
  }

  ReadingPlan plan_;
  RecordFormatter formatter_;
  ToolSession session_;
  client::Consumer consumer_;
  Instant idle_since_;
  std::int64_t printed_ = 0;
  /// The first record of each partition that was polled and not printed.
  std::map<TopicPartition, Offset> unprinted_;
  bool stopping_ = false;
};

void run_consume(const ToolArguments& arguments) {
  std::signal(SIGPIPE, SIG_IGN);
  RecordFormatter formatter(LineProperties(arguments, formatter_properties));
  ConsoleConsumer(plan_reading(arguments), std::move(formatter)).run();
}

}  // namespace

const Tool consume_tool{"consume", "Print a topic's records", consume_options, run_consume,
                        absent_from_consume};

}  // namespace faultline::cli
