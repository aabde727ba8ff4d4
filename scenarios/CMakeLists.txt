faultline_module(model model USES wire LIBRARIES nlohmann_json::nlohmann_json)
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS ../core/*.cpp ../core/*.hpp)
set(collect_points "${PROJECT_SOURCE_DIR}/cmake/CollectPoints.cmake")
add_custom_command(OUTPUT points.cpp DEPENDS ${core_sources} "${collect_points}" VERBATIM
  COMMAND "${CMAKE_COMMAND}" -D "SOURCES=${PROJECT_SOURCE_DIR}/core" -D OUTPUT=points.cpp
          -P "${collect_points}")
target_sources(faultline_model PRIVATE points.cpp)
faultline_module(library library)
faultline_embed(faultline_library "library/*.json")
faultline_module(workload workload USES model client)
faultline_module(checks checks USES workload group controller LIBRARIES PkgConfig::FaultlineXxHash)
faultline_module(cluster cluster USES checks sim broker)
faultline_module(real real USES cluster host)
faultline_module(timeline timeline USES cluster)
