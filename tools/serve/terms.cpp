#include "tools/serve/terms.hpp"

namespace faultline::serve {

Result<scenario::Loaded, scenario::LoadError> load(const Terms& terms,
                                                   const std::vector<std::string>& overrides) {
  auto document = scenario::parse_file(terms.scenario, terms.source);
  if (!document) return document.error();
  auto loaded = scenario::load_document(std::move(*document), terms.source, overrides, terms.use());
  if (!loaded) return loaded;
  const std::int32_t brokers = loaded->scenario.cluster.all_brokers();
  if (brokers != std::ssize(terms.ports)) {
    return scenario::LoadError{fmt::format("the clients knew {} brokers, so there cannot be {}",
                                           terms.ports.size(), brokers)};
  }
  std::vector<std::string>& all = loaded->scenario.overrides;
  all.insert(all.begin(), terms.overrides.begin(), terms.overrides.end());
  return loaded;
}

}  // namespace faultline::serve
