lbrsim_test(study lbrsim::study lbrsim::study_test_support)
add_dependencies(study_test lbrsim workloads)
