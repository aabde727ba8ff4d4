#include "core/host/descriptor.hpp"

#include <unistd.h>

#include <cerrno>

namespace faultline::host {

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

std::error_code last_error() { return {errno, std::generic_category()}; }

}  // namespace faultline::host
