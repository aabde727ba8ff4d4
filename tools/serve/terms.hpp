#pragma once

#include <string>
#include <vector>

#include "scenarios/model/load.hpp"

namespace faultline::serve {

inline constexpr const char* loopback = "127.0.0.1";

/// All that is settled about a served run before it starts. A recording begins with these fields.
struct Terms {
  /// The program's.
  std::string version;
  /// What the command line said, for reports.
  std::string source;
  std::vector<std::string> overrides;
  /// As JSON that needs no other file, with the overrides and the seed in it.
  std::string scenario;
  /// A command's exit takes the place of `duration`.
  bool until_ended = false;
  /// What the nodes' clocks show at time 0.
  WallTime began;
  /// One for each broker.
  std::vector<std::uint16_t> ports;

  scenario::Use use() const {
    return until_ended ? scenario::Use::serve_until_ended : scenario::Use::serve;
  }

  static void fields(auto& self, auto& io) {
    io(self.version, self.source, self.overrides, self.scenario, self.until_ended, self.began,
       self.ports);
  }
};

/// The scenario of `terms`, with further `overrides`. A run and its replay both get it from here.
Result<scenario::Loaded, scenario::LoadError> load(const Terms& terms,
                                                   const std::vector<std::string>& overrides = {});

}  // namespace faultline::serve
