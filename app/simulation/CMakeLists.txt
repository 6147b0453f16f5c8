lbrsim_library(simulation PUBLIC lbrsim::config lbrsim::analysis lbrsim::output
               PRIVATE lbrsim::kernel lbrsim::os fmt::fmt nlohmann_json::nlohmann_json)
