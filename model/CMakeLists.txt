scalelab_layer(model
  SOURCES conditions.cpp core_sharing.cpp environment.cpp file_safety.cpp growth.cpp identity.cpp record_json.cpp
          redactor.cpp redactor_files.cpp request.cpp settings.cpp warning.cpp
  USES core
  LIBRARIES nlohmann_json::nlohmann_json Boost::headers "${boost_regex}")
target_include_directories(scalelab_model SYSTEM PRIVATE "${TOMLPLUSPLUS_INCLUDE_DIR}")
