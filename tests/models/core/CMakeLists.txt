lbrsim_test(core lbrsim::platform)
target_sources(core_test PRIVATE loops.S)
