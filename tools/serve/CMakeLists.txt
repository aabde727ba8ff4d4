faultline_module(serve . USES hunt reports host LIBRARIES nlohmann_json::nlohmann_json)
# Beast is slow to compile, and that file seldom changes.
set_source_files_properties(http.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
