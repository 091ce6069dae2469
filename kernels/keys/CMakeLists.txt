target_sources(scalelab_kernels PRIVATE buckets_cpu.cpp key_tree_cpu.cpp read_back_cpu.cpp)
scalelab_simd_sources(scalelab_kernels tree_descent.cpp)
scalelab_gpu_sources(scalelab_kernels WITH buckets_gpu.cu key_tree_gpu.cu read_back_gpu.cu WITHOUT keys_no_gpu.cpp)
