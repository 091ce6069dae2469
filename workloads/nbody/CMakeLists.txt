target_sources(scalelab_workloads PRIVATE all_pairs.cpp direct_sum.cpp gravity_options.cpp nbody.cpp plummer.cpp
               ring.cpp state.cpp state_checks.cpp)
