lbrsim_library(platform PUBLIC lbrsim::core lbrsim::predictor lbrsim::lbr lbrsim::pmu
               PRIVATE fmt::fmt)
