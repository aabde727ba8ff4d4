"""The core reaches the world through its Runtime alone, or a seed would not decide a run.

NM names the tool, CORE the core's libraries apart from core/host, and OFFENDER a library that
breaks the rule.
"""

import os
import re
import subprocess
import unittest

# What the core may take from outside: nothing that touches a clock, socket, file, thread or
# source of randomness. Each pattern matches a whole name, without its parameters.
ALLOWED = [
    # The language's own support, and the sanitizers'.
    r"_GLOBAL_OFFSET_TABLE_|_Unwind_Resume|__cxa_\w+|__gxx_personality_v0|__dso_handle",
    r"__dynamic_cast|__stack_chk_fail|__assert_fail|__errno_location|__libc_single_threaded",
    r"__u?(div|mod)ti3|__popcountdi2|__(asan|ubsan|sanitizer)_\w+|__(start|stop)_asan_globals",
    r"abort|operator (new|delete)(\[\])?|(typeinfo|vtable) for .*",
    # Memory, text and arithmetic.
    r"bcmp|mem(chr|cmp|cpy|move|set)|str(cmp|len|ncmp)|strto(d|l|ll|ul|ull)|snprintf|localeconv",
    r"to(lower|upper)|is(alnum|alpha|digit|space)|ceilf?|floor|l{0,2}round",
    # The standard library's containers, strings and exceptions.
    r"std::(_Rb_tree_\w+|__detail::_List_node_base::\w+|__detail::_Prime_rehash_policy::\w+)",
    r"std::(_Hash_bytes|allocator<char>::.*|__cxx11::basic_string<.*|(from|to)_chars|nothrow)",
    r"std::(__throw_\w+|__glibcxx_assert_fail|terminate|_V2::(generic|system)_category)",
    r"std::(exception|bad_\w+|\w+_error|invalid_argument|out_of_range)::.*",
    # Formatting into memory, checksums and compression.
    r"(.* )?fmt::v\d+::(vformat\[.*|format_error::.*|detail::(?!print|write_console).*)",
    r"crc32_iscsi|(de|in)flate\w*|snappy::\w+|LZ4F_\w+|ZSTD_\w+",
]


def symbols(libraries, which):
    command = [os.environ["NM"], "--demangle", "--format=just-symbols", which, *libraries]
    return set(subprocess.check_output(command, text=True).splitlines())


def forbidden_calls(libraries):
    needed = symbols(libraries, "--undefined-only") - symbols(libraries, "--defined-only")
    names = {symbol.replace("operator()", "operator").split("(")[0] for symbol in needed}
    return sorted(n for n in names if not any(re.fullmatch(pattern, n) for pattern in ALLOWED))


class UndefinedSymbols(unittest.TestCase):
    def test_the_core_needs_nothing_but_what_is_allowed(self):
        self.assertEqual(forbidden_calls(os.environ["CORE"].split(":")), [])

    def test_a_clock_socket_file_thread_or_random_call_is_caught(self):
        caught = " ".join(forbidden_calls([os.environ["OFFENDER"]]))
        for call in ["steady_clock::now", "socket", "fopen", "thread::", "srand", "random_device"]:
            self.assertIn(call, caught)


if __name__ == "__main__":
    unittest.main()
