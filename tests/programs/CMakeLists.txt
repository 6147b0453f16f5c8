lbrsim_test(programs lbrsim::test_support)
lbrsim_guest(bounded_queue SOURCES guests/bounded_queue.cpp)
add_dependencies(programs_test guest_bounded_queue)
