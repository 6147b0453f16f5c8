cmake_minimum_required(VERSION 3.25)
project(lbr_alone CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(lbrsim 0.1 REQUIRED)
endif()

add_executable(lbr_alone main.cpp)
target_link_libraries(lbr_alone PRIVATE lbrsim::lbr)
