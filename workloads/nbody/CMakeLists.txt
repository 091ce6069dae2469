target_sources(scalelab_workloads PRIVATE all_pairs.cpp direct_sum.cpp gravity_options.cpp nbody.cpp plummer.cpp
               ring.cpp state.cpp state_checks.cpp)
# A loop is not vectorised if its square roots may set errno, or if an operation that it may skip can trap.
set_source_files_properties(direct_sum.cpp TARGET_DIRECTORY scalelab_workloads
                            PROPERTIES COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math" SKIP_PRECOMPILE_HEADERS ON)
