target_sources(scalelab_kernels PRIVATE gemv_cpu.cpp)
scalelab_simd_sources(scalelab_kernels row_products.cpp)
scalelab_gpu_sources(scalelab_kernels WITH gemv_gpu.cu WITHOUT gemv_no_gpu.cpp)
