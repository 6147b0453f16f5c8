find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(zydis REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(elf REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(systemc REQUIRED IMPORTED_TARGET systemc)
# Debian's SystemC was built as C++17 and checks that at link time.
target_compile_definitions(PkgConfig::systemc INTERFACE SC_CPLUSPLUS=201703L)

if(LBRSIM_TESTS)
  find_package(GTest REQUIRED)
  include(GoogleTest)
endif()
