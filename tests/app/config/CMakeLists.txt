lbrsim_test(config lbrsim::config lbrsim::test_support)
