#pragma once

#include <optional>
#include <string>

#include "core/runtime/disk.hpp"

namespace faultline::zookeeper {

/// Why a server must not use a data directory, and what to do: it is Apache ZooKeeper's, or has a
/// newer format. Changes nothing, and leaves damage for the server's recovery to find.
std::optional<std::string> find_foreign_data(Disk& disk, const std::string& directory);

}  // namespace faultline::zookeeper
