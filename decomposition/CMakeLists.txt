scalelab_layer(decomposition
  SOURCES cartesian_grid.cpp halo_plan.cpp matvec_plan.cpp merge_plan.cpp process_grid.cpp ring_plan.cpp
          round_trip_plan.cpp summa_plan.cpp work_cut.cpp
  USES core)
