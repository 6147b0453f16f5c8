lbrsim_library(lbr PUBLIC lbrsim::interfaces PRIVATE fmt::fmt)
