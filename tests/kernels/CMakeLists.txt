scalelab_mpi_test(kernels_test SOURCES ceilings_test.cpp gemv_test.cpp gravity_test.cpp hilbert_test.cpp
  keys_kernel_test.cpp lj_kernels_test.cpp octree_divide_test.cpp octree_exchange_test.cpp
  search_kernel_test.cpp shared_rows_test.cpp stand_in_lane_test.cpp CPU_RANKS 1 GPU_RANKS 1)
target_link_libraries(kernels_test PRIVATE PkgConfig::highway OpenMP::OpenMP_CXX)
