scalelab_test(summa_plan_test SOURCES summa_plan_test.cpp USES decomposition)
scalelab_test(merge_plan_test SOURCES merge_plan_test.cpp USES decomposition)
scalelab_test(ring_plan_test SOURCES ring_plan_test.cpp USES decomposition)
scalelab_test(halo_plan_test SOURCES halo_plan_test.cpp USES decomposition)
