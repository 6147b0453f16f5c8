lbrsim_library(test_support PUBLIC lbrsim::common PRIVATE nlohmann_json::nlohmann_json)
target_compile_options(lbrsim_test_support PRIVATE -O1)
set_source_files_properties(paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "LBRSIM_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";LBRSIM_BUILD_DIR=\"${PROJECT_BINARY_DIR}\"")
