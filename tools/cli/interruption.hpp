#pragma once

namespace faultline::cli {

/// From now on SIGINT and SIGTERM only make interrupted() true. One that comes two seconds or more
/// after the first ends the process.
void catch_interruptions();

bool interrupted();

}  // namespace faultline::cli
