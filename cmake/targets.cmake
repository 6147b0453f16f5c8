# lbrsim_library(NAME [PUBLIC deps...] [PRIVATE deps...])
# Makes lbrsim::NAME from every source below the current folder.
function(lbrsim_library name)
  cmake_parse_arguments(arg "" "" "PUBLIC;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(lbrsim_${name} STATIC ${sources})
  add_library(lbrsim::${name} ALIAS lbrsim_${name})
  target_include_directories(lbrsim_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(lbrsim_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  # The host's vector unit does the guest's arithmetic. The link flag makes the loader refuse an
  # older host by name, instead of leaving it to SIGILL.
  target_compile_options(lbrsim_${name} PRIVATE -march=x86-64-v3 -ffp-contract=off)
  target_link_options(lbrsim_${name} INTERFACE LINKER:-z,x86-64-v3)
endfunction()

# lbrsim_embed(TARGET SYMBOL FILE)
# Links FILE into TARGET as the bytes from SYMBOL_begin to SYMBOL_end; see common/embedded.hpp.
function(lbrsim_embed target symbol file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded/${symbol}.s)
  file(CONFIGURE OUTPUT ${source} CONTENT [[
.section .rodata
.balign 16
.globl @symbol@_begin, @symbol@_end
@symbol@_begin: .incbin "@file@"
@symbol@_end:
.section .note.GNU-stack, "", @progbits
]] @ONLY)
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${file})
  target_sources(${target} PRIVATE ${source})
endfunction()

# lbrsim_test(NAME deps...)
# Makes NAME_test from the sources in the current folder. CTest runs each case in a process of its
# own, which SystemC needs, and labels it NAME.
function(lbrsim_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_test ${sources})
  target_compile_options(${name}_test PRIVATE -O0)  # Compiling tests takes longer than running them.
  target_link_libraries(${name}_test PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120 NO_PRETTY_VALUES
                       PROPERTIES LABELS ${name} TIMEOUT 1800)
endfunction()
