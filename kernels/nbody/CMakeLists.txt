target_sources(scalelab_kernels PRIVATE gravity_cpu.cpp gravity_reference.cpp leapfrog_cpu.cpp)
scalelab_simd_sources(scalelab_kernels gravity_tile.cpp)
scalelab_gpu_sources(scalelab_kernels WITH gravity_gpu.cu leapfrog_gpu.cu WITHOUT nbody_no_gpu.cpp)
