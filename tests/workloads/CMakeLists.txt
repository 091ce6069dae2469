scalelab_mpi_test(matmul_test SOURCES matmul_test.cpp CPU_RANKS 1 2 3 4 6 GPU_RANKS 1 2 3 4)
