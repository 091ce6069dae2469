scalelab_test(core_test SOURCES files_test.cpp options_test.cpp statistics_test.cpp text_test.cpp USES core)
scalelab_mpi_test(communicator_test SOURCES communicator_test.cpp CPU_RANKS 1 2 5 GPU_RANKS 1 2 3)
