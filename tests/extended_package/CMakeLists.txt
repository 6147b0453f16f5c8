lbrsim_test(extended_package lbrsim::test_support)
add_dependencies(extended_package_test lbrsim workloads)
