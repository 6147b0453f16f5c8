find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(zydis REQUIRED)

include(cmake/systemc.cmake)
pkg_check_modules(elf REQUIRED IMPORTED_TARGET libelf)

if(LBRSIM_TESTS)
  find_package(GTest REQUIRED)
  include(GoogleTest)
endif()
