#include "core/runtime/retry.hpp"

#include <algorithm>

namespace faultline {

Duration Backoff::pause(int failures, Random& random) const {
  Duration middle = first;
  for (int doubled = 1; doubled < std::min(failures, 32) && middle < longest; ++doubled)
    middle *= 2;
  middle = std::min(middle, longest);
  return random.between(middle - middle / 5, middle + middle / 5);
}

void Retry::later() {
  if (!waiting()) timer_.start(backoff_.pause(++failures_, runtime_.random()));
}

void Retry::reset() {
  failures_ = 0;
  timer_.stop();
}

}  // namespace faultline
