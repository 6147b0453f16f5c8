lbrsim_test(fuzz lbrsim::config lbrsim::isa lbrsim::test_support)
target_sources(fuzz_test PRIVATE ../isa/harness/computer.cpp)
add_dependencies(fuzz_test lbrsim)

foreach(guest random_calls random_code)
  lbrsim_guest(${guest} SOURCES guests/${guest}.c OPTIONS -static-pie -std=gnu2x -D_GNU_SOURCE)
  add_dependencies(fuzz_test guest_${guest})
endforeach()
