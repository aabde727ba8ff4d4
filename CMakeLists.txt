cmake_minimum_required(VERSION 3.25)
project(Faultline VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A deterministic cluster simulator and test harness for Kafka")

option(FAULTLINE_TESTS "Build the tests and benchmarks" OFF)
option(FAULTLINE_WERROR "Treat compiler warnings as errors" OFF)
option(FAULTLINE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(FAULTLINE_COVERAGE "Count the lines of core/ that run, for llvm-cov" OFF)
option(FAULTLINE_FUZZ "Build the fuzz targets for libFuzzer" OFF)
set(FAULTLINE_PROFILE "" CACHE STRING "generate or use: GCC's two passes, as tools/optimise runs them")

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)
include(cmake/Embed.cmake)

# Within another project, only what it links is built.
if(NOT PROJECT_IS_TOP_LEVEL)
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

add_subdirectory(core)
add_subdirectory(sim)
add_subdirectory(scenarios)
add_subdirectory(chaos)
add_subdirectory(reports)
add_subdirectory(tools/api)
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

add_subdirectory(tools)
include(cmake/Packaging.cmake)

if(FAULTLINE_TESTS)
  enable_testing()
  add_subdirectory(examples/cpp)
  add_subdirectory(tests)
endif()
