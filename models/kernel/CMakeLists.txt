add_subdirectory(ring0)

add_library(lbrsim_kernel STATIC)
add_library(lbrsim::kernel ALIAS lbrsim_kernel)
target_link_libraries(lbrsim_kernel PUBLIC lbrsim::common)
lbrsim_embed(lbrsim_kernel kernel_image ${PROJECT_BINARY_DIR}/kernel.elf)
add_dependencies(lbrsim_kernel kernel_elf)
