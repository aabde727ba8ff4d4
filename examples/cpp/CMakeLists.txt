cmake_minimum_required(VERSION 3.25)
project(Billing LANGUAGES CXX)

set(FAULTLINE_GIT "" CACHE STRING "Faultline's git URL. Empty takes the installed package")
if(FAULTLINE_GIT)
  include(FetchContent)
  FetchContent_Declare(Faultline GIT_REPOSITORY "${FAULTLINE_GIT}" GIT_TAG main)
  FetchContent_MakeAvailable(Faultline)
elseif(NOT TARGET Faultline::Faultline)
  find_package(Faultline 0.1 REQUIRED)
endif()
find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

add_executable(billing main.cpp)
target_link_libraries(billing PRIVATE Faultline::Faultline)

add_executable(billing_test billing_test.cpp)
target_link_libraries(billing_test PRIVATE Faultline::Faultline GTest::gtest_main rapidcheck)

enable_testing()
add_test(NAME billing COMMAND billing_test)
set_tests_properties(billing PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=30")
