find_package(CLI11 REQUIRED)

add_subdirectory(serve)

# The C library's allocator would take a seventh of a hunt's time.
if(FAULTLINE_SANITIZE)
  add_library(faultline_allocator INTERFACE)
else()
  find_package(mimalloc REQUIRED)
  add_library(faultline_allocator OBJECT allocator.cpp)
  target_link_libraries(faultline_allocator PUBLIC mimalloc)
endif()

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(faultline ${sources})
target_compile_definitions(faultline PRIVATE FAULTLINE_VERSION="${PROJECT_VERSION}")
faultline_embed(faultline "share/*")
target_link_libraries(faultline
  PRIVATE faultline_hunt faultline_calibration faultline_html faultline_library faultline_host
          faultline_monitoring faultline_serve faultline_allocator CLI11::CLI11)
set_target_properties(faultline PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
# CLI11 is slow to optimise, and runs once.
set_source_files_properties(cli/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
