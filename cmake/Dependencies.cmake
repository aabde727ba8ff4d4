# The libraries that the modules need. The program and the tests find their own.

find_package(Boost 1.81 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
include(cmake/LinkedLibraries.cmake)

if(PROJECT_IS_TOP_LEVEL)
  find_file(FAULTLINE_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED
            DOC "Chart.js 3, which pages embed")
endif()
