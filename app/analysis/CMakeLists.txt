lbrsim_library(analysis PUBLIC lbrsim::interfaces PRIVATE PkgConfig::elf)
