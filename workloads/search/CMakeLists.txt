target_sources(scalelab_workloads PRIVATE neighbour_check.cpp search.cpp sharded_search.cpp)
