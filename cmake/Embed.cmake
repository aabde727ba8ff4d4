# faultline_embed(TARGET PATTERN...)
#
# Lets TARGET include "embedded_files.inc", which holds {"NAME", "TEXT"}, for each text file that
# matches a PATTERN, in order of name. Editing one of the files rebuilds the target.
function(faultline_embed target)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(entries "")
  foreach(file IN LISTS files)
    cmake_path(GET file STEM name)
    file(READ "${file}" text)
    string(APPEND entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_embedded")
  file(CONFIGURE OUTPUT "${folder}/embedded_files.inc" CONTENT "@entries@" @ONLY)
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()
