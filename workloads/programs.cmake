# lbrsim_workload(NAME SOURCES files... [OPTIONS flags...] [LIBRARIES libraries...])
# lbrsim_guest(NAME ...)
# Build a program to run on the simulator: build/workloads/NAME from the target workload_NAME, or,
# for one that only a test needs, build/guests/NAME from guest_NAME. OPTIONS go to both compiler and
# linker. The targets `workloads` and `guests` build them all.
add_custom_target(workloads)
add_custom_target(guests)

function(lbrsim_program kind name)
  cmake_parse_arguments(arg "" "" "SOURCES;OPTIONS;LIBRARIES" ${ARGN})
  set(target ${kind}_${name})
  add_executable(${target} ${arg_SOURCES})
  add_dependencies(${kind}s ${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${kind}s)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  # The same code whichever way the simulator itself is built.
  target_compile_options(${target} PRIVATE -O2 -fno-sanitize=all ${arg_OPTIONS})
  target_link_options(${target} PRIVATE -fno-sanitize=all ${arg_OPTIONS})
  target_link_libraries(${target} PRIVATE ${arg_LIBRARIES})
endfunction()

function(lbrsim_workload)
  lbrsim_program(workload ${ARGN})
endfunction()

function(lbrsim_guest)
  lbrsim_program(guest ${ARGN})
endfunction()
