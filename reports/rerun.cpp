#include "reports/rerun.hpp"

#include <nlohmann/json.hpp>

#include "core/settings/names.hpp"
#include "reports/json_parts.hpp"
#include "reports/snapshot.hpp"
#include "reports/text_parts.hpp"

namespace faultline::report {
namespace {

constexpr Named<HashMatch> hash_matches[] = {
    {"matched", HashMatch::matched},
    {"differs", HashMatch::differs},
    {"other-version", HashMatch::other_version},
    {"edited", HashMatch::edited},
    {"not-recorded", HashMatch::not_recorded},
    {"not-compared", HashMatch::not_compared},
};

/// A recording can be neither edited nor run.
const char* advice_on_mismatch(const scenario::RunResult& run) {
  if (run.served) return "If the program's source has not been changed";
  return "If the file or the program's source has been changed, delete \"trace_hash\" from the "
         "file, or use `faultline run`.\nIf not";
}

}  // namespace

std::string match_text(const Rerun& rerun, Colour colour) {
  const scenario::Stamp stamp = rerun.stamp.value_or(scenario::Stamp());
  const auto note = [&](const std::string& text, std::string_view paint) {
    return painted(text, paint, colour) + '\n';
  };
  switch (match_of(rerun)) {
    case HashMatch::matched: return note("The trace hash matches the file's", style::good);
    case HashMatch::differs:
      return note(fmt::format("The trace hash differs from the file's, {:016x}, within version {}",
                              stamp.trace_hash, stamp.version),
                  style::bad) +
             advice_on_mismatch(*rerun.result) +
             ", this is a bug in Faultline: please report it with the file\n";
    case HashMatch::other_version:
      return note(fmt::format("The trace hash differs, as it may: the file is from version {}, and "
                              "this is {}",
                              stamp.version, rerun.version),
                  style::caution);
    case HashMatch::edited:
      return note("The trace hash differs, as it may: the scenario has been changed",
                  style::caution);
    case HashMatch::not_recorded: return note("The file has no trace hash to match", style::faint);
    case HashMatch::not_compared: break;
  }
  return note("The run stops here, so it has no verdict and no trace hash", style::faint);
}

HashMatch match_of(const Rerun& rerun) {
  if (!rerun.result) return HashMatch::not_compared;
  if (!rerun.stamp) return HashMatch::not_recorded;
  if (rerun.stamp->trace_hash == rerun.result->trace_hash) return HashMatch::matched;
  if (rerun.stamp->version != rerun.version) return HashMatch::other_version;
  return rerun.stamp->edited ? HashMatch::edited : HashMatch::differs;
}

std::string rerun_text(const Rerun& rerun, Colour colour) {
  std::string text;
  if (rerun.snapshot) text += snapshot_text(*rerun.snapshot, colour) + '\n';
  if (rerun.result) text += run_text(*rerun.result, colour);
  return text + match_text(rerun, colour);
}

std::string rerun_json(const Rerun& rerun) {
  Json document = new_document(rerun.version);
  document["verdict"] = rerun.result ? Json(verdict_word(rerun.result->passed())) : Json();
  document["hash"] = name_in(hash_matches, match_of(rerun));
  document["runs"] = Json::array();
  if (rerun.result) document["runs"].push_back(run_json(*rerun.result));
  if (rerun.snapshot) document["state"] = snapshot_json(*rerun.snapshot);
  return printed(document);
}

}  // namespace faultline::report
