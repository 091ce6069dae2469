scalelab_test(backends_test SOURCES placement_test.cpp USES backends model)
