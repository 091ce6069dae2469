scalelab_layer(core
  SOURCES communicator.cpp core_sharing.cpp files.cpp group.cpp measure.cpp options.cpp record_json.cpp registry.cpp
          run_options.cpp statistics.cpp text.cpp
  LIBRARIES nlohmann_json::nlohmann_json)
