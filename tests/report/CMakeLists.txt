scalelab_test(report_formats_test SOURCES report_test.cpp USES report)
