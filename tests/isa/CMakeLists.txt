# Unlike the tests themselves, the harness runs for longer than it compiles, so it is optimised.
file(GLOB sources CONFIGURE_DEPENDS harness/*.cpp)
add_library(isa_harness STATIC ${sources})
target_compile_options(isa_harness PRIVATE -O1)
target_link_libraries(isa_harness PUBLIC lbrsim::isa fmt::fmt)

lbrsim_test(isa isa_harness)
