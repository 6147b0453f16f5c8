lbrsim_test(output lbrsim::output lbrsim::kernel lbrsim::test_support)
