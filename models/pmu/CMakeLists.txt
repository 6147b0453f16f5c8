lbrsim_library(pmu PUBLIC lbrsim::interfaces)
