scalelab_mpi_test(search_kernel_test SOURCES search_kernel_test.cpp CPU_RANKS 1 GPU_RANKS 1)
target_link_libraries(search_kernel_test PRIVATE PkgConfig::highway)
scalelab_mpi_test(gravity_test SOURCES gravity_test.cpp CPU_RANKS 1 GPU_RANKS 1)
target_link_libraries(gravity_test PRIVATE PkgConfig::highway OpenMP::OpenMP_CXX)
