#include "reports/html/loss_cards.hpp"

#include <algorithm>

#include "reports/html/parts.hpp"
#include "scenarios/checks/wording.hpp"

namespace faultline::report {
namespace {

using scenario::RecordPath;
using scenario::Step;
using scenario::StepKind;

/// A class of style.css.
std::string_view look_of(StepKind kind) {
  switch (kind) {
    case StepKind::fault: return "struck";
    case StepKind::leader_change:
    case StepKind::replaced: return "aside";
    case StepKind::dropped: return "dropped";
    case StepKind::acknowledged: return "acknowledged";
    case StepKind::sent:
    case StepKind::appended:
    case StepKind::copied: break;
  }
  return "moved";
}

/// A table with a column for each node and a row for each step. style.css draws the lines.
class PathDiagram {
 public:
  explicit PathDiagram(const RecordPath& path) : path_(path) {
    for (const Step& step : path.steps) {
      if (step.kind == StepKind::sent) add_node(step.node);
    }
    for (const Step& step : path.steps) {
      add_node(step.source);
      add_node(step.node);
    }
    holds_.resize(nodes_.size());
  }

  Markup draw() {
    Markup names;
    for (const std::string& node : nodes_) names += Markup("<th><span>{}</span></th>", node);
    Markup rows;
    for (const Step& step : path_.steps) rows += row(step);
    return Markup(R"(<table class="path"><thead><tr><td></td>{}<td></td></tr></thead>{}</table>)",
                  names, rows);
  }

 private:
  void add_node(const std::string& node) {
    if (!node.empty() && column_of(node) == nodes_.size()) nodes_.push_back(node);
  }
  std::size_t column_of(const std::string& node) const {
    return std::ranges::find(nodes_, node) - nodes_.begin();
  }

  Markup row(const Step& step) {
    const std::size_t to = column_of(step.node);
    const std::size_t from = step.source.empty() ? to : column_of(step.source);
    const auto [left, right] = std::minmax(from, to);
    const std::vector<bool> held = holds_;
    if (step.kind == StepKind::appended || step.kind == StepKind::copied) holds_[to] = true;
    if (step.kind == StepKind::dropped) holds_[to] = false;

    const std::string_view arrow = from == to ? "" : from < to ? "eastward" : "westward";
    Markup cells;
    for (std::size_t column = 0; column < nodes_.size(); ++column) {
      cells += Markup(R"(<td class="node{}{}{}{}">{}</td>)", held[column] ? " had" : "",
                      holds_[column] ? " has" : "", left < column && column <= right ? " west" : "",
                      left <= column && column < right ? " east" : "",
                      column == to ? Markup(R"(<i class="{}"></i>)", arrow) : Markup());
    }
    return Markup("<tr class=\"{}\"><td>{}</td>{}<td>{}</td></tr>\n", look_of(step.kind),
                  time_label(step.at, Times::linked), cells, step.text);
  }

  const RecordPath& path_;
  std::vector<std::string> nodes_;
  /// By column: whether that node has the record, as of the last row.
  std::vector<bool> holds_;
};

Markup path_details(const RecordPath& path, std::string_view which, bool open) {
  const std::string place = path.offset.valid() ? fmt::format(", at offset {}", path.offset) : "";
  return Markup(
      R"(<details{}><summary>{}: record {}{}</summary><div class="scroller">{}</div>{}</details>)",
      open ? " open" : "", which, path.record, place, PathDiagram(path).draw(),
      note_list(path.remarks));
}

}  // namespace

Markup loss_cards(const std::vector<scenario::Loss>& losses) {
  Markup cards;
  for (const scenario::Loss& loss : losses) {
    const bool several = loss.paths.size() > 1;
    Markup when = time_label(loss.from, Times::linked);
    Markup paths =
        path_details(loss.paths.front(), several ? "The first" : "Its path", cards.empty());
    if (several) {
      when += Markup(" to {}", time_label(loss.to, Times::linked));
      paths += path_details(loss.paths.back(), "The last", false);
    }
    cards += Markup(R"(<article class="card"><h3>{} of {}, sent {} {}</h3>{}</article>)",
                    scenario::count_of(loss.records, "record"), loss.partition,
                    several ? "from" : "at", when, paths);
  }
  return cards;
}

}  // namespace faultline::report
