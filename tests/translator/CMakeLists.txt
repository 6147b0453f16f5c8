lbrsim_test(translator lbrsim::test_support)
lbrsim_guest(random_programs SOURCES guests/random_programs.cpp LIBRARIES xbyak::xbyak)
lbrsim_guest(dropped_frame SOURCES guests/dropped_frame.cpp)
lbrsim_guest(undefined_flags SOURCES guests/undefined_flags.cpp)
add_dependencies(translator_test lbrsim workloads
                 guest_random_programs guest_dropped_frame guest_undefined_flags)
