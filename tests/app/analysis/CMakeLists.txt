lbrsim_guest(unwinding SOURCES programs/unwinding.cpp OPTIONS -static)

lbrsim_test(analysis lbrsim::analysis lbrsim::kernel lbrsim::test_support)
add_dependencies(analysis_test lbrsim guest_unwinding)
