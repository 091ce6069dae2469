scalelab_layer(workloads
  SOURCES builtin.cpp shared_output.cpp
  USES core decomposition formats kernels
  LIBRARIES OpenMP::OpenMP_CXX)

add_subdirectory(lj)
add_subdirectory(matmul)
add_subdirectory(matvec)
add_subdirectory(search_keys)
add_subdirectory(search)
add_subdirectory(nbody)
add_subdirectory(nbody_tree)
