scalelab_layer(core
  SOURCES communicator.cpp core_sharing.cpp energy.cpp files.cpp group.cpp measure.cpp options.cpp record_json.cpp
          registry.cpp run_options.cpp settings.cpp spelling.cpp statistics.cpp text.cpp
  LIBRARIES nlohmann_json::nlohmann_json)
target_link_libraries(scalelab_core PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
scalelab_gpu_sources(scalelab_core WITH profile_range_gpu.cpp WITHOUT profile_range_no_gpu.cpp)

# toml++ is slow to optimise, and runs inside no clock.
set_source_files_properties(settings.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
target_include_directories(scalelab_core SYSTEM PRIVATE "${TOMLPLUSPLUS_INCLUDE_DIR}")
