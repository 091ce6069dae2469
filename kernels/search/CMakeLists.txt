target_sources(scalelab_kernels PRIVATE filter_frame.cpp gpu_rounds.cpp nearest_cpu.cpp nearest_reference.cpp)
scalelab_simd_sources(scalelab_kernels panel_filter.cpp)
scalelab_gpu_sources(scalelab_kernels WITH nearest_gpu.cu WITHOUT nearest_no_gpu.cpp)
# A fused multiply-add would round the distance differently from one machine to the next.
set_source_files_properties(nearest_reference.cpp TARGET_DIRECTORY scalelab_kernels
                            PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
