#include "core/runtime/callback.hpp"

namespace faultline::detail {

void CallbackState::release() {
  if (--owners_ == 0) delete this;
}

}  // namespace faultline::detail
