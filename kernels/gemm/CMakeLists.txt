target_sources(scalelab_kernels PRIVATE gemm_cpu.cpp)
scalelab_gpu_sources(scalelab_kernels WITH gemm_gpu.cpp WITHOUT gemm_no_gpu.cpp)
