lbrsim_test(cli lbrsim::test_support)
add_dependencies(cli_test lbrsim workload_loop_nest)
