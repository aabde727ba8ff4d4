#include "core/settings/text.hpp"
#include "tools/cli/partition_file.hpp"
#include "tools/cli/terminal.hpp"
#include "tools/cli/tool_session.hpp"

namespace faultline::cli {
namespace {

using client::Admin;

constexpr ToolOption elect_leaders_options[] = {
    {"--election-type", "TYPE", "preferred, or unclean for partitions without a leader"},
    {"--topic", "NAME", "The topic of --partition"},
    {"--partition", "N", "One partition"},
    {"--path-to-json-file", "FILE", R"(Several: {"partitions":[{"topic":"t","partition":0}]})"},
    {"--all-topic-partitions", nullptr, "Every partition that needs the election"},
};

constexpr AbsentOption absent_from_elect_leaders[] = {{"--admin.config", "use --command-config"}};

constexpr ToolOption delete_records_options[] = {
    {"--offset-json-file", "FILE",
     R"(What to keep: {"partitions":[{"topic":"t","partition":0,"offset":5}]}; -1 keeps nothing)"},
};

std::optional<std::vector<TopicPartition>> read_candidates(const ToolArguments& arguments) {
  const std::string_view option =
      arguments.one_of({"--topic", "--path-to-json-file", "--all-topic-partitions"});
  arguments.only_with("--topic", {"--partition"});
  if (option == "--all-topic-partitions") return std::nullopt;
  if (option == "--path-to-json-file") return read_partitions_file(arguments.text(option));
  const auto index = parse_integer("--partition", arguments.text("--partition"), 0);
  return std::vector<TopicPartition>{
      {checked_topic_name(arguments.text(option)), static_cast<std::int32_t>(index)}};
}

void run_elect_leaders(const ToolArguments& arguments) {
  const std::string& given = arguments.text("--election-type");
  const bool unclean = lower_case(given) == "unclean";
  if (!unclean && lower_case(given) != "preferred") {
    throw UsageError("--election-type: expected preferred or unclean, found " + quote(given));
  }
  const auto partitions = read_candidates(arguments);
  ToolSession session(consumer_settings(arguments));
  auto outcomes = session.call<Admin::PartitionOutcomes>(
      &Admin::elect_leaders, unclean ? wire::ElectionType::unclean : wire::ElectionType::preferred,
      partitions);

  const std::string elected = partitions_with(outcomes, wire::ErrorCode::none);
  if (!elected.empty()) {
    print(fmt::format("Successfully completed leader election ({}) for partitions {}\n",
                      unclean ? "UNCLEAN" : "PREFERRED", elected));
  }
  const std::string led = partitions_with(outcomes, wire::ErrorCode::election_not_needed);
  if (!led.empty()) print(fmt::format("Valid replica already elected for partitions {}\n", led));
  std::erase_if(outcomes, [](const auto& entry) {
    return entry.second.error == wire::ErrorCode::election_not_needed;
  });
  throw_failures(outcomes);
}

void run_delete_records(const ToolArguments& arguments) {
  const auto before = read_offsets_file(arguments.text("--offset-json-file"));
  ToolSession session(consumer_settings(arguments));
  Admin::PartitionOutcomes outcomes;
  for (const auto& [partition, deletion] :
       session.call<Admin::Deletions>(&Admin::delete_records, before)) {
    outcomes[partition] = {deletion.error_code};
    if (deletion.error_code != wire::ErrorCode::none) continue;
    print(fmt::format("partition: {}\tlow_watermark: {}\n", partition, deletion.low_watermark));
  }
  throw_failures(outcomes);
}

}  // namespace

const Tool elect_leaders_tool{"elect-leaders", "Hold preferred or unclean leader elections",
                              elect_leaders_options, run_elect_leaders, absent_from_elect_leaders};

const Tool delete_records_tool{"delete-records",
                               "Delete partitions' records below an offset",
                               delete_records_options,
                               run_delete_records,
                               {}};

}  // namespace faultline::cli
