include(GNUInstallDirs)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(faultline ${sources})
target_compile_definitions(faultline PRIVATE FAULTLINE_VERSION="${PROJECT_VERSION}")
target_link_libraries(faultline
  PRIVATE faultline_hunt faultline_reports faultline_library faultline_host
          faultline_monitoring CLI11::CLI11)
set_target_properties(faultline PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
# CLI11 is slow to optimise, and runs once.
set_source_files_properties(cli/main.cpp PROPERTIES COMPILE_OPTIONS -O0)

install(TARGETS faultline)
