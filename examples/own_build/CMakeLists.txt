cmake_minimum_required(VERSION 4.4)
project(which_arm C)
find_program(BAKEPROP bakeprop)

# Makes the library NAME from a description of that name, and again whenever it or its data changes.
function(add_network name description data)
  set(out "${CMAKE_CURRENT_BINARY_DIR}")
  add_custom_command(
    OUTPUT "${out}/${name}.c" "${out}/${name}.h"
    COMMAND "${BAKEPROP}" train "${description}" "${data}" -o "${out}/${name}.safetensors"
    COMMAND "${BAKEPROP}" export "${out}/${name}.safetensors" -o "${out}"
    DEPENDS "${description}" "${data}"
    VERBATIM)
  add_library(${name} STATIC "${out}/${name}.c")
  target_include_directories(${name} PUBLIC "${out}")
  target_link_libraries(${name} PUBLIC m)
endfunction()

add_network(spirals "${PROJECT_SOURCE_DIR}/../spirals.nn" "${PROJECT_SOURCE_DIR}/../spirals.csv")
add_executable(which_arm main.c)
target_link_libraries(which_arm PRIVATE spirals)
