target_sources(scalelab_workloads PRIVATE matmul.cpp product_check.cpp summa.cpp)
