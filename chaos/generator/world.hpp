#pragma once

#include "chaos/generator/palette.hpp"
#include "scenarios/model/document.hpp"

namespace faultline::chaos {

/// A scenario without faults: a small cluster with its topics, producers and groups. Its time-outs
/// are mostly short, so that much can happen in half a minute, and some of its settings extreme.
scenario::JsonNode draw_world(Focus focus, const Palette& palette);

}  // namespace faultline::chaos
