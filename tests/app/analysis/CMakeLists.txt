lbrsim_test(analysis lbrsim::analysis lbrsim::kernel)
