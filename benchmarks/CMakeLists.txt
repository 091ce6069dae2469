add_library(benchmark_support STATIC side_by_side.cpp)
target_link_libraries(benchmark_support PUBLIC scalelab_app scalelab_workloads)

# scalelab_benchmark(NAME SOURCES ... [GPU_SOURCES ...] [NO_GPU_SOURCES ...])
function(scalelab_benchmark name)
  cmake_parse_arguments(arg "" "" "SOURCES;GPU_SOURCES;NO_GPU_SOURCES" ${ARGN})
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE benchmark_support OpenMP::OpenMP_CXX)
  scalelab_gpu_sources(${name} WITH ${arg_GPU_SOURCES} WITHOUT ${arg_NO_GPU_SOURCES})
endfunction()

scalelab_benchmark(matmul_benchmark SOURCES matmul_benchmark.cpp GPU_SOURCES bare_cublas.cpp
                   NO_GPU_SOURCES bare_cublas_no_gpu.cpp)
target_link_libraries(matmul_benchmark PRIVATE BLAS::BLAS $<$<BOOL:${SCALELAB_HAS_CUDA}>:CUDA::cublas>)
target_include_directories(matmul_benchmark SYSTEM PRIVATE "${CBLAS_INCLUDE_DIR}")

scalelab_benchmark(nbody_benchmark SOURCES nbody_benchmark.cpp one_sided_cpu.cpp GPU_SOURCES one_sided_gpu.cu
                   NO_GPU_SOURCES one_sided_no_gpu.cpp)
# Without this, the compiler leaves a loop with a square root in it scalar.
set_source_files_properties(one_sided_cpu.cpp PROPERTIES COMPILE_OPTIONS -fno-math-errno SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(nbody_benchmark PRIVATE PkgConfig::highway)

scalelab_benchmark(search_keys_benchmark SOURCES search_keys_benchmark.cpp GPU_SOURCES thrust_lower_bound.cu
                   NO_GPU_SOURCES thrust_lower_bound_no_gpu.cpp)

scalelab_benchmark(matvec_benchmark SOURCES matvec_benchmark.cpp GPU_SOURCES matvec_baselines_gpu.cu
                   NO_GPU_SOURCES matvec_baselines_no_gpu.cpp)
scalelab_simd_sources(matvec_benchmark plain_read.cpp)
target_link_libraries(matvec_benchmark PRIVATE BLAS::BLAS PkgConfig::highway
                      $<$<BOOL:${SCALELAB_HAS_CUDA}>:CUDA::cublas>)
target_include_directories(matvec_benchmark SYSTEM PRIVATE "${CBLAS_INCLUDE_DIR}")
