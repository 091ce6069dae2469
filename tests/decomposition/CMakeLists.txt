scalelab_test(summa_plan_test SOURCES summa_plan_test.cpp USES decomposition)
