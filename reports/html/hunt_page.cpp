#include <algorithm>
#include <cmath>
#include <map>

#include "reports/html.hpp"
#include "reports/html/frame.hpp"
#include "reports/html/parts.hpp"
#include "reports/hunt_parts.hpp"
#include "reports/replay.hpp"
#include "scenarios/checks/wording.hpp"

namespace faultline::report {
namespace {

Markup failure_card(const chaos::Failure& failure, const chaos::HuntTerms& terms) {
  std::vector<Fact> facts{{scenario::count_of(static_cast<std::int64_t>(failure.count), "seed"),
                           failed_seeds_text(failure)}};
  if (!failure.repro.empty()) facts.push_back({"repro", shrinking_text(failure)});
  Markup more = fact_list(facts);
  if (failure.fails_without_defect) {
    more += Markup(R"(<p class="bad">It fails without the defect too.</p>)");
  }
  return violation_card(failure.violation, Times::plain,
                        more + command_box(replay_command(failure, terms)));
}

Markup share_bar(double share) {
  return Markup(R"(<span class="bar"><i style="width:{}%"></i></span>)", std::round(100 * share));
}

/// A probe's area is what its name has before the first dot.
Markup coverage_by_area(const scenario::ProbeHits& probes) {
  struct Coverage {
    std::int32_t reached = 0;
    std::int32_t all = 0;
  };
  std::map<std::string, Coverage> areas;
  for (const auto& [probe, hits] : probes) {
    Coverage& area = areas[probe.substr(0, probe.find('.'))];
    ++area.all;
    if (hits > 0) ++area.reached;
  }
  Markup tiles;
  for (const auto& [name, area] : areas) {
    tiles += Markup("<div><dt>{}</dt><dd>{} <small>of {}</small>{}</dd></div>\n", name,
                    area.reached, area.all, share_bar(1.0 * area.reached / area.all));
  }
  return Markup(R"(<dl class="tiles">{}</dl>)", tiles);
}

/// The rarest come first.
Markup probe_table(const scenario::ProbeHits& probes) {
  std::multimap<std::uint64_t, std::string_view> by_hits;
  for (const auto& [probe, hits] : probes) by_hits.emplace(hits, probe);
  const auto digits = [](std::uint64_t hits) { return std::log1p(static_cast<double>(hits)); };
  Markup rows;
  for (const auto& [hits, probe] : by_hits) {
    const Markup picture = hits == 0 ? Markup(R"(<span class="caution">not reached</span>)")
                                     : share_bar(digits(hits) / digits(by_hits.rbegin()->first));
    rows += Markup("<tr><td>{}</td>{}<td>{}</td></tr>\n", probe,
                   count_cell(static_cast<std::int64_t>(hits)), picture);
  }
  const Markup head(R"(<tr>{}{}<td class="quiet wide">on a log scale</td></tr>)",
                    text_heading("probe"), number_heading("hits"));
  return sortable_table("Probes", head, rows);
}

}  // namespace

std::string hunt_page(const chaos::HuntResult& hunt) {
  Markup failures;
  for (const chaos::Failure& failure : hunt.failures) failures += failure_card(failure, hunt.terms);

  Page page{.title = outcome_text(hunt), .version = hunt.terms.version};
  page.body = page_header(verdict_badge(hunt.failures.empty()), page.title,
                          "A hunt in " + subject_text(hunt.terms));
  page.body += section("failures", "Failures", failures);
  page.body += section("figures", "Figures", fact_list(facts_of(hunt)));
  if (!hunt.probes.empty()) {
    const Markup meaning(
        R"(<p class="quiet">A probe marks a rare branch of the code. The hunt says nothing of one that it has not reached.</p>)");
    page.body += section("probes", "Probe coverage",
                         meaning + coverage_by_area(hunt.probes) + probe_table(hunt.probes));
  }
  return document_of(page);
}

}  // namespace faultline::report
