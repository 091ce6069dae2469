target_sources(scalelab_kernels PRIVATE hilbert.cpp top_tree.cpp tree_cpu.cpp)
scalelab_simd_sources(scalelab_kernels group_walk.cpp)
scalelab_gpu_sources(scalelab_kernels WITH tree_gpu.cu warp_walk.cu WITHOUT tree_no_gpu.cpp)
