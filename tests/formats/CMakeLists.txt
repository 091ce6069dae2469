scalelab_test(arrays_test SOURCES array_file_test.cpp matrix_market_test.cpp USES formats)
