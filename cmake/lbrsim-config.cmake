include(CMakeFindDependencyMacro)
find_dependency(fmt)
include(${CMAKE_CURRENT_LIST_DIR}/systemc.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/lbrsim-targets.cmake)
