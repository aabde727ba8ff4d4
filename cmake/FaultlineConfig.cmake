# find_package(Faultline) defines the target Faultline::Faultline.

include("${CMAKE_CURRENT_LIST_DIR}/LinkedLibraries.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/FaultlineTargets.cmake")
