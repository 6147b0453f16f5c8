lbrsim_test(pmu lbrsim::pmu lbrsim::lbr)
