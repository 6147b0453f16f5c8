lbrsim_library(study_test_support PUBLIC lbrsim::test_support PRIVATE GTest::gmock)
target_compile_options(lbrsim_study_test_support PRIVATE -O0)
