scalelab_layer(model
  SOURCES core_sharing.cpp record_json.cpp request.cpp settings.cpp
  USES core
  LIBRARIES nlohmann_json::nlohmann_json)
target_include_directories(scalelab_model SYSTEM PRIVATE "${TOMLPLUSPLUS_INCLUDE_DIR}")
