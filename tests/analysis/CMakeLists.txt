scalelab_test(analysis_test SOURCES analysis_test.cpp USES analysis)
