lbrsim_test(driver lbrsim::kernel lbrsim::config lbrsim::test_support)
