cmake_minimum_required(VERSION 3.25)
project(Faultline VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A deterministic cluster simulator and test harness for Kafka")

option(FAULTLINE_TESTS "Build the tests and benchmarks" OFF)
option(FAULTLINE_WERROR "Treat compiler warnings as errors" OFF)
option(FAULTLINE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(FAULTLINE_COVERAGE "Count the lines of core/ that run, for llvm-cov" OFF)
option(FAULTLINE_FUZZ "Build the fuzz targets for libFuzzer" OFF)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)
include(cmake/Embed.cmake)

add_subdirectory(core)
add_subdirectory(sim)
add_subdirectory(scenarios)
add_subdirectory(chaos)
add_subdirectory(reports)
add_subdirectory(tools)

if(FAULTLINE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
