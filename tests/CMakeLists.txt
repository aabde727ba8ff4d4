find_package(GTest REQUIRED)

# faultline_suite(NAME [USES module...] [LIBRARIES target...])
#
# Builds the unit, property and scenario tests in the folders called NAME as NAME_tests.
function(faultline_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 suite "" "" "USES;LIBRARIES")
  file(GLOB sources CONFIGURE_DEPENDS
       unit/${name}/*.cpp property/${name}/*.cpp scenario/${name}/*.cpp)
  if(NOT sources)
    return()
  endif()
  list(TRANSFORM suite_USES PREPEND faultline_)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests
    PRIVATE ${suite_USES} ${suite_LIBRARIES} GTest::gmock_main rapidcheck)
  # The time goes to the code under test, and optimising test macros is slow.
  target_compile_options(${name}_tests PRIVATE -O0)
  add_test(NAME ${name} COMMAND ${name}_tests --gtest_brief=1
           WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()

faultline_suite(runtime USES sim)
faultline_suite(sim USES sim)
faultline_suite(contract USES sim host)
faultline_suite(host USES host)
faultline_suite(settings USES settings)
faultline_suite(wire USES wire sim)
faultline_suite(log USES log sim)
faultline_suite(zookeeper USES zookeeper sim)
faultline_suite(zookeeper_servers USES zookeeper host)
faultline_suite(client USES client sim)
faultline_suite(consumer USES client group sim)
faultline_suite(group USES group sim)
faultline_suite(replication USES replication sim)
faultline_suite(controller USES controller)
faultline_suite(broker USES broker sim)
faultline_suite(transaction USES broker sim)
faultline_suite(model USES model library)
faultline_suite(workload USES workload sim)
faultline_suite(checks USES checks)
faultline_suite(cluster USES cluster chaos)
faultline_suite(guests USES cluster chaos)
faultline_suite(day USES workload broker sim)
set_tests_properties(day PROPERTIES LABELS slow TIMEOUT 3600)
faultline_suite(chaos USES chaos)
faultline_suite(hunt USES hunt reports)
faultline_suite(real USES calibration)
faultline_suite(compare USES compare)
faultline_suite(serve USES serve)
faultline_suite(reports USES html LIBRARIES nlohmann_json::nlohmann_json)
faultline_suite(api LIBRARIES Faultline::Faultline)
target_include_directories(api_tests PRIVATE "${PROJECT_SOURCE_DIR}")

if(FAULTLINE_SANITIZE)
  # UBSan opens a pipe to check an object's type, and reports the object if it cannot.
  set_property(TEST host APPEND PROPERTY ENVIRONMENT "GTEST_FILTER=-*WhileDescriptorsAreShort")
endif()

add_subdirectory(fuzz)
faultline_suite(fuzz USES fuzz)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
foreach(name IN ITEMS cli compare_command hunt_commands pages real_run real_run_slow repros)
  add_test(NAME ${name}
           COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/scenario/cli/${name}_test.py")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "FAULTLINE=$<TARGET_FILE:faultline>")
endforeach()

foreach(name IN ITEMS serve_command serve_control serve_gateway serve_recording)
  add_test(NAME ${name}
           COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/scenario/serve/${name}_test.py")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "FAULTLINE=$<TARGET_FILE:faultline>")
endforeach()

set_tests_properties(real_run_slow PROPERTIES LABELS slow RUN_SERIAL ON)

add_test(NAME bounded_hunt COMMAND faultline hunt --seeds 1..150 --out bounded-hunt)

foreach(name IN ITEMS node_commands kcat fixture zkcli tools)
  add_test(NAME ${name}
           COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/interop/${name}_test.py")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "FAULTLINE=$<TARGET_FILE:faultline>")
endforeach()

# Only Debian's own interpreter sees python3-kazoo and python3-selenium.
add_test(NAME kazoo COMMAND /usr/bin/python3 "${CMAKE_CURRENT_SOURCE_DIR}/interop/kazoo_test.py")
add_test(NAME browser
         COMMAND /usr/bin/python3 "${CMAKE_CURRENT_SOURCE_DIR}/scenario/cli/browser_test.py")
set_tests_properties(kazoo browser PROPERTIES
  LABELS slow ENVIRONMENT "FAULTLINE=$<TARGET_FILE:faultline>")

get_directory_property(core_modules DIRECTORY "${PROJECT_SOURCE_DIR}/core" BUILDSYSTEM_TARGETS)
list(REMOVE_ITEM core_modules faultline_host)
list(TRANSFORM core_modules REPLACE ".+" "$<TARGET_FILE:\\0>")
list(JOIN core_modules ":" core_libraries)
add_library(seam_offender STATIC unit/seam/offender.cpp)
add_test(NAME seam
         COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/unit/seam/symbols_test.py")
set_tests_properties(seam PROPERTIES
  ENVIRONMENT "NM=${CMAKE_NM};CORE=${core_libraries};OFFENDER=$<TARGET_FILE:seam_offender>")

# faultline_seeds(NAME [OPTION...])
#
# A slow test, which only `tools/test --all` runs: the reference scenario on 500 seeds.
function(faultline_seeds name)
  add_test(NAME ${name} COMMAND faultline run reference --seeds 1..500 ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS slow RUN_SERIAL ON TIMEOUT 3600)
endfunction()

faultline_seeds(seeds)
faultline_seeds(seeds_all_down --set chaos.max_down=3)
set(with_power_loss kill stop pause network-partition slow-disk slow-network reset-connections
                    power-loss)
list(JOIN with_power_loss "\",\"" with_power_loss)
faultline_seeds(seeds_power_loss --set chaos.max_down=3 --set log.flush.interval.messages=1
                --set "chaos.kinds=[\"${with_power_loss}\"]")

foreach(name IN ITEMS stock_clients kafka_tools kill differential ray
                      transactions operations streams connect flink examples)
  add_test(NAME ${name}
           COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/interop/${name}_test.py")
  set_tests_properties(${name} PROPERTIES
    LABELS slow TIMEOUT 1800 ENVIRONMENT "FAULTLINE=$<TARGET_FILE:faultline>")
endforeach()

add_test(NAME log_model_at_length COMMAND log_tests --gtest_filter=LogModel.*)
set_tests_properties(log_model_at_length PROPERTIES
  LABELS slow ENVIRONMENT "RC_PARAMS=seed=2 max_success=10000")

find_package(benchmark REQUIRED)
file(GLOB benchmark_sources CONFIGURE_DEPENDS benchmarks/*.cpp)
add_executable(benchmarks ${benchmark_sources})
target_link_libraries(benchmarks
  PRIVATE faultline_cluster faultline_chaos faultline_library faultline_allocator GTest::gmock
          benchmark::benchmark_main)

include(packaging/Tests.cmake)
