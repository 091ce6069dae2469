scalelab_layer(decomposition SOURCES process_grid.cpp summa_plan.cpp USES core)
