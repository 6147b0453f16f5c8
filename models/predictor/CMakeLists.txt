lbrsim_library(predictor PUBLIC lbrsim::interfaces)
