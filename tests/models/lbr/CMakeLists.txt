find_package(rapidcheck REQUIRED)
lbrsim_test(lbr lbrsim::lbr rapidcheck)
