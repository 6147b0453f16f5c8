lbrsim_library(core PUBLIC lbrsim::isa lbrsim::interfaces PRIVATE fmt::fmt)
