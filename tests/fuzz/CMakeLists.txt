faultline_module(fuzz targets USES broker sim LIBRARIES GTest::gtest rapidcheck)
set_target_properties(faultline_fuzz PROPERTIES UNITY_BUILD OFF)

if(FAULTLINE_FUZZ)
  add_executable(fuzzer fuzzer.cpp)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  # Here the targets only replay a few inputs, and their templates are slow to optimise.
  target_compile_options(faultline_fuzz PRIVATE -O0)
  add_library(fuzzer OBJECT fuzzer.cpp)
endif()
target_link_libraries(fuzzer PRIVATE faultline_fuzz)
