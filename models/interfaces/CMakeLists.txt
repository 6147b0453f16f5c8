lbrsim_library(interfaces PUBLIC lbrsim::common PkgConfig::systemc)
target_link_options(lbrsim_interfaces INTERFACE LINKER:--undefined=sc_main)
