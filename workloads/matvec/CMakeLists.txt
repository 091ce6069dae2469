target_sources(scalelab_workloads PRIVATE matvec.cpp power_steps.cpp vector_check.cpp)
