add_library(lbrsim_common INTERFACE)
add_library(lbrsim::common ALIAS lbrsim_common)
target_include_directories(lbrsim_common INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_compile_features(lbrsim_common INTERFACE cxx_std_20)
