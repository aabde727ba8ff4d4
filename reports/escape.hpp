#pragma once

#include <string>
#include <string_view>

/// Names and messages come from users' files, and stay text wherever they are written. Bytes that
/// are not UTF-8 become U+FFFD.
namespace faultline::report {

/// Appends `text` in quotes.
void append_json_string(std::string& out, std::string_view text);

/// For an element's content or an attribute's value.
std::string xml_text(std::string_view text);

/// A field of a CSV file. One that a spreadsheet would take for a formula gets an apostrophe first.
std::string csv_text(std::string_view text);

/// Without the control characters that a terminal would obey.
std::string terminal_text(std::string_view text);

}  // namespace faultline::report
