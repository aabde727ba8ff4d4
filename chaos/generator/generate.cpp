#include "chaos/generator/generate.hpp"

#include <rapidcheck/gen/Exec.h>

#include "chaos/generator/draw.hpp"
#include "chaos/generator/episodes.hpp"
#include "chaos/generator/world.hpp"
#include "core/runtime/assert.hpp"
#include "scenarios/model/load.hpp"
#include "scenarios/model/write.hpp"

namespace faultline::chaos {
namespace {

std::string draw_scenario(std::uint64_t seed) {
  const auto focus = draw::weighted<Focus>({{11, Focus::replication},
                                            {3, Focus::zookeeper},
                                            {3, Focus::groups},
                                            {3, Focus::everything}});
  const Palette palette = draw_palette(focus);
  scenario::JsonNode document = draw_world(focus, palette);
  document.set("name", scenario::json_string(fmt::format("seed-{}", seed)));
  document.set("seed", scenario::json_integer(seed));

  // Faults are sized by the time-outs in force, which the loader knows best.
  const auto world = scenario::load(format_json(document), "a generated scenario");
  FAULTLINE_ASSERT(world, "seed {}: {}", seed, world.error().message);
  document.set("faults", scenario::to_json(draw_episodes(world->scenario, palette)));
  return format_json(document);
}

}  // namespace

std::string generate(std::uint64_t seed) {
  const auto scenarios = rc::gen::exec([seed] { return draw_scenario(seed); });
  return scenarios(rc::Random(seed), rc::kNominalSize).value();
}

}  // namespace faultline::chaos
