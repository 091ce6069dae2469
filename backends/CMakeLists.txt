scalelab_layer(backends
  SOURCES direct_transport.cpp gpu_sensors.cpp host_device.cpp host_limits.cpp nccl_log.cpp staged_transport.cpp
          tcp_traffic.cpp topology.cpp
          mpi/mpi_gpu_support.cpp mpi/mpi_group.cpp mpi/mpi_session.cpp mpi/mpi_support.cpp mpi/mpi_transport.cpp
  USES core
  LIBRARIES MPI::MPI_CXX OpenMP::OpenMP_CXX PkgConfig::hwloc ${CMAKE_DL_LIBS})

scalelab_gpu_sources(scalelab_backends WITH cuda/cuda_device.cpp cuda/cuda_support.cpp cuda/shared_library.cpp
                     cuda/transfer_stream.cpp
                     WITHOUT no_gpu.cpp)
if(SCALELAB_HAS_NCCL)
  scalelab_gpu_sources(scalelab_backends WITH cuda/nccl_transport.cpp)
else()
  target_sources(scalelab_backends PRIVATE no_nccl.cpp)
endif()
