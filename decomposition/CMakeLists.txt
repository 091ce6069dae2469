scalelab_layer(decomposition SOURCES merge_plan.cpp process_grid.cpp summa_plan.cpp USES core)
