#pragma once

#include <map>

#include "core/settings/catalogue.hpp"
#include "core/settings/properties.hpp"
#include "scenarios/model/input.hpp"

namespace faultline::scenario {

/// The Kafka settings in one part of a scenario: its `config_file`, and its `config` over that.
class Config {
 public:
  /// `owners` are those whose settings belong in this part, the main one first. A name that none of
  /// them has is refused, and one that would have no effect is dropped with a warning.
  Config(const Input& part, std::vector<SettingOwner> owners,
         ClientDefaults library = ClientDefaults::java);

  /// A setting that several of the owners have applies to each.
  Properties properties(SettingOwner owner) const;
  bool has(std::string_view setting) const { return entries_.contains(setting); }

  /// These name the place where `setting` was given, or else where it could be.
  [[noreturn]] void refuse(std::string_view setting, std::string_view problem) const;
  void warn(std::string_view setting, std::string_view problem) const;

  template <class Settings>
  Settings accept(Result<Settings, SettingError> parsed) const {
    if (!parsed) refuse(parsed.error().name, parsed.error().problem);
    return std::move(*parsed);
  }

 private:
  struct Entry {
    std::string value;
    std::string location;
    bool in_file = false;
    std::vector<SettingOwner> owners;
  };

  void read_file(const Input& file);
  void read_inline(const Input& config);
  void add(const std::string& setting, Entry entry);
  std::string location_of(std::string_view setting) const;

  Input config_;
  std::vector<SettingOwner> owners_;
  ClientDefaults library_;
  std::map<std::string, Entry, std::less<>> entries_;
};

/// Why a real setting of this standing changes nothing in a run.
std::string_view why_ignored(Standing standing);

}  // namespace faultline::scenario
