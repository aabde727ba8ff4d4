#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "reports/html/markup.hpp"
#include "reports/text_parts.hpp"

/// What the pages share.
namespace faultline::report {

/// On a page with a timeline, a time is a link that zooms to it.
enum class Times : std::uint8_t { plain, linked };

Markup verdict_badge(bool passed);
Markup page_header(const Markup& badge, std::string_view title, std::string_view subtitle);
/// Nothing if `content` is empty.
Markup section(std::string_view id, std::string_view title, const Markup& content);

Markup time_label(Duration at, Times times);
Markup story_list(std::span<const scenario::StoryLine> story, Times times);
/// What broke, the story and the advice, and then `more`.
Markup violation_card(const scenario::Violation& violation, Times times, const Markup& more = {});
Markup command_box(std::string_view command);

Markup fact_list(const std::vector<Fact>& facts);
/// Nothing if there are no `notes`. `look` is a class of style.css.
Markup note_list(std::span<const std::string> notes, std::string_view look = "quiet");

// Rows sort by the `order` of a column of numbers, and by the text of any other.

Markup text_heading(std::string_view title);
Markup number_heading(std::string_view title);
Markup number_cell(double order, const Markup& content);
Markup count_cell(std::int64_t count, bool is_harm = false);
/// `head` and `body` are rows.
Markup sortable_table(std::string_view caption, const Markup& head, const Markup& body);

/// The columns that tables of runs and of topics have.
Markup figure_headings();
Markup figure_cells(const scenario::Figures& figures);

}  // namespace faultline::report
