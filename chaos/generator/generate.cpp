#include "chaos/generator/generate.hpp"

#include <rapidcheck/gen/Exec.h>

#include "chaos/generator/clients.hpp"
#include "chaos/generator/draw.hpp"
#include "chaos/generator/episodes.hpp"
#include "chaos/generator/operations.hpp"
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
                                            {6, Focus::transactions},
                                            {4, Focus::operations},
                                            {3, Focus::everything}});
  const Palette palette = draw_palette(focus);
  scenario::JsonNode document = draw_world(focus, palette);
  document.set("name", scenario::json_string(fmt::format("seed-{}", seed)));
  document.set("seed", scenario::json_integer(seed));

  // Operations and faults are fitted to what is in force, which the loader knows best.
  const auto world = [&] {
    auto loaded = scenario::load_document(document, "a generated scenario");
    FAULTLINE_ASSERT(loaded, "seed {}: {}", seed, loaded.error().message);
    return std::move(loaded->scenario);
  };
  if (palette.features.operations) draw_operations(world(), document);
  document.set("faults", scenario::to_json(draw_episodes(world(), palette)));
  // Last, since nothing else depends on it.
  draw_unevenness(document.member("producers"));
  return format_json(document);
}

}  // namespace

std::string generate(std::uint64_t seed) {
  const auto scenarios = rc::gen::exec([seed] { return draw_scenario(seed); });
  return scenarios(rc::Random(seed), rc::kNominalSize).value();
}

}  // namespace faultline::chaos
