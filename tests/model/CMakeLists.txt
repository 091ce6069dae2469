scalelab_test(model_test SOURCES reading_property_test.cpp record_test.cpp redactor_test.cpp USES model)
