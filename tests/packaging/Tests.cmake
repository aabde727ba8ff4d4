# What users get: the example that links the library, the schema, completion and the package.

# faultline_packaging_test(NAME INTERPRETER SCRIPT [ARGUMENT...])
function(faultline_packaging_test name interpreter script)
  add_test(NAME ${name} COMMAND ${interpreter} "${CMAKE_CURRENT_SOURCE_DIR}/${script}" ${ARGN})
  set_property(TEST ${name} PROPERTY ENVIRONMENT
    "FAULTLINE=$<TARGET_FILE:faultline>" "BILLING=$<TARGET_FILE:billing>"
    "BUILD=${PROJECT_BINARY_DIR}" "CXX=${CMAKE_CXX_COMPILER}")
endfunction()

# Only Debian's own interpreter sees python3-jsonschema.
faultline_packaging_test(schema /usr/bin/python3 scenario/cli/schema_test.py Keys)
faultline_packaging_test(schema_values /usr/bin/python3 scenario/cli/schema_test.py Values)
faultline_packaging_test(completion Python3::Interpreter scenario/cli/completion_test.py Bash)
faultline_packaging_test(other_shells Python3::Interpreter scenario/cli/completion_test.py Zsh Fish)
faultline_packaging_test(billing_on_host Python3::Interpreter interop/library_test.py)
faultline_packaging_test(package Python3::Interpreter packaging/package_test.py)

add_test(NAME billing_at_length COMMAND billing_test --gtest_filter=*StoringFirst*)
set_tests_properties(billing_at_length PROPERTIES ENVIRONMENT SEEDS=1000)
set_tests_properties(schema_values other_shells package billing_at_length
                     PROPERTIES LABELS slow TIMEOUT 3600)
