# faultline_module(NAME FOLDER [EXCEPT subfolder...] [USES module...] [LIBRARIES target...])
#
# Makes the sources under FOLDER the library faultline_NAME. USES names the modules that it may
# include; LIBRARIES are third-party ones, which stay out of its headers.
function(faultline_module name folder)
  cmake_parse_arguments(PARSE_ARGV 2 module "" "" "EXCEPT;USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*.cpp")
  foreach(subfolder IN LISTS module_EXCEPT)
    file(GLOB_RECURSE excepted "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/${subfolder}/*.cpp")
    list(REMOVE_ITEM sources ${excepted})
  endforeach()
  list(TRANSFORM module_USES PREPEND faultline_)
  if(NOT sources)
    add_library(faultline_${name} INTERFACE)
    target_link_libraries(faultline_${name} INTERFACE ${module_USES})
    return()
  endif()
  add_library(faultline_${name} STATIC ${sources})
  target_include_directories(faultline_${name} PUBLIC "${PROJECT_SOURCE_DIR}")
  target_link_libraries(faultline_${name}
    PUBLIC ${module_USES} Boost::headers fmt::fmt
    PRIVATE ${module_LIBRARIES})
endfunction()
