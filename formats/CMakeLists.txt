scalelab_layer(formats
  SOURCES array_file.cpp binary_array.cpp matrix_market.cpp npy.cpp text_lines.cpp
  USES core)
target_sources(scalelab_formats PRIVATE bodies_file.cpp bodies_text.cpp)
