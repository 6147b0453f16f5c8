lbrsim_test(predictor lbrsim::predictor)
target_compile_options(predictor_test PRIVATE -march=x86-64-v3)
