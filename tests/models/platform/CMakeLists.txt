lbrsim_test(platform lbrsim::test_support)
add_dependencies(platform_test lbrsim workloads)
