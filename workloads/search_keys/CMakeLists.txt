target_sources(scalelab_workloads PRIVATE count_swap.cpp key_input.cpp position_check.cpp routed_search.cpp
                                          search_keys.cpp)
