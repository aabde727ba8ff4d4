# cmake -D SOURCES=FOLDER -D OUTPUT=FILE -P CollectPoints.cmake
#
# Writes the definitions for scenarios/model/points.hpp, from the calls in FOLDER's sources. A list
# kept by hand would let a new probe go unreported for as long as nothing reached it.

file(GLOB_RECURSE files "${SOURCES}/*.cpp" "${SOURCES}/*.hpp")

function(define function calls)
  set(names "")
  foreach(file IN LISTS files)
    file(READ "${file}" text)
    string(REGEX MATCHALL "[.>](${calls})\\([ \n]*\"[^\"]+\"" found "${text}")
    list(TRANSFORM found REPLACE "^[^\"]+" "")
    list(APPEND names ${found})
  endforeach()
  list(REMOVE_DUPLICATES names)
  list(SORT names)
  list(JOIN names ",\n" names)
  string(APPEND source "std::span<const std::string_view> faultline::scenario::${function}() {\n"
                       "static constexpr std::string_view names[] = {\n${names}};\nreturn names;\n}\n")
  set(source "${source}" PARENT_SCOPE)
endfunction()

set(source "#include \"scenarios/model/points.hpp\"\n")
define(probe_names "probe")
define(perturbation_points "perturbed|perturbing_delay")
file(WRITE "${OUTPUT}" "${source}")
