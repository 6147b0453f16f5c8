lbrsim_test(extended_slurm lbrsim::study_test_support fmt::fmt)
add_dependencies(extended_slurm_test lbrsim workloads)
