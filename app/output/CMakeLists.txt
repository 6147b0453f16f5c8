lbrsim_library(output PUBLIC lbrsim::analysis PRIVATE fmt::fmt)
