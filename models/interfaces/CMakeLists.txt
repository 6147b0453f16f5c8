lbrsim_library(interfaces PUBLIC lbrsim::common PkgConfig::systemc)
