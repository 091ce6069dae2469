scalelab_layer(decomposition SOURCES cartesian_grid.cpp halo_plan.cpp merge_plan.cpp process_grid.cpp summa_plan.cpp USES core)
target_sources(scalelab_decomposition PRIVATE ring_plan.cpp)
target_sources(scalelab_decomposition PRIVATE matvec_plan.cpp round_trip_plan.cpp)
target_sources(scalelab_decomposition PRIVATE work_cut.cpp)
