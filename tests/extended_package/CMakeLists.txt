lbrsim_test(extended_package lbrsim::test_support)
