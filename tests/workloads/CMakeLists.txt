scalelab_mpi_test(matmul_test SOURCES matmul_test.cpp CPU_RANKS 1 2 3 4 6 GPU_RANKS 1 2 3 4)
scalelab_mpi_test(search_test SOURCES search_test.cpp CPU_RANKS 1 2 3 4 6 GPU_RANKS 1 2 3 4)
scalelab_mpi_test(nbody_test SOURCES nbody_test.cpp CPU_RANKS 1 2 3 4 6 GPU_RANKS 1 2 3 4)
scalelab_mpi_test(nbody_lj_test SOURCES nbody_lj_test.cpp CPU_RANKS 1 2 3 4 8 12 GPU_RANKS 1 2 4 8)
