include(programs.cmake)

add_subdirectory(synthetic)
add_subdirectory(suite)
