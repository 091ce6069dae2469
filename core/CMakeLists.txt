scalelab_layer(core
  SOURCES communicator.cpp files.cpp group.cpp options.cpp registry.cpp run_options.cpp spelling.cpp statistics.cpp
          text.cpp)
target_link_libraries(scalelab_core PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
scalelab_gpu_sources(scalelab_core WITH profile_range_gpu.cpp WITHOUT profile_range_no_gpu.cpp)
