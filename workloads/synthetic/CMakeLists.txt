# Static and without a C library, so that every CPU runs the same instructions whatever its CPUID.
add_library(synthetic_runtime OBJECT runtime.cpp)
target_link_libraries(synthetic_runtime PUBLIC lbrsim::common)
target_compile_options(synthetic_runtime PUBLIC
  $<$<COMPILE_LANGUAGE:CXX>:-O2 -ffreestanding -fno-pie -fno-exceptions -fno-rtti
                            -fno-stack-protector -fno-sanitize=all>)
target_link_options(synthetic_runtime PUBLIC -static -nostdlib LINKER:-z,noexecstack)

foreach(source branch_kinds.S coin_flips.S flat_code.S interpreter.cpp long_jump.S loop_nest.S
        ping_pong.S recursion.S system_calls.S virtual_calls.cpp zero_length_calls.S)
  cmake_path(GET source STEM name)
  lbrsim_workload(${name} SOURCES ${source} LIBRARIES synthetic_runtime)
endforeach()

# A partner for ping_pong whose branches can be told from its own by address.
lbrsim_workload(ping_pong_high SOURCES ping_pong.S LIBRARIES synthetic_runtime)
target_link_options(workload_ping_pong_high PRIVATE LINKER:-Ttext-segment=0x10000000)
