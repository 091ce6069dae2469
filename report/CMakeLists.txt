# The program carries its drawing script, so that figures need no checkout.
set(renderer "${PROJECT_SOURCE_DIR}/scripts/render_figures.py")
file(READ "${renderer}" renderer_text)
file(CONFIGURE OUTPUT renderer_text.inc CONTENT [[R"python(@renderer_text@)python"]] @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${renderer}")

scalelab_layer(report
  SOURCES csv_report.cpp figures.cpp json_report.cpp point_fields.cpp table_formats.cpp tables.cpp
  USES analysis core
  LIBRARIES nlohmann_json::nlohmann_json)
target_include_directories(scalelab_report PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
