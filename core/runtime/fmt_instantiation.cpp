#include <fmt/format.h>

// <fmt/core.h> expects the library to hold what format_to calls. Debian's is built by GCC, and
// Clang spells that template's symbol differently, so a Clang build needs a copy of its own.
#if defined(__clang__) && FMT_VERSION / 10000 == 9
template void fmt::detail::vformat_to<char>(buffer<char>&, string_view, format_args, locale_ref);
#endif
