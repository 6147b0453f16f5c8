lbrsim_test(extended_docs lbrsim::test_support)
add_dependencies(extended_docs_test lbrsim workloads)
