add_subdirectory(ring0)

add_library(lbrsim_kernel STATIC)
add_library(lbrsim::kernel ALIAS lbrsim_kernel)
target_link_libraries(lbrsim_kernel PUBLIC lbrsim::common)
lbrsim_embed(lbrsim_kernel kernel_image ${PROJECT_BINARY_DIR}/kernel.elf)
add_dependencies(lbrsim_kernel kernel_elf)

# The part of the driver that touches no hardware also runs on the host, to check a request before
# any machine is built.
target_sources(lbrsim_kernel PRIVATE driver/branch_class.cpp driver/period.cpp driver/plan.cpp)
