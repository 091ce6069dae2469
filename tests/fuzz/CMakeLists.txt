add_library(fuzz_support STATIC readers.cpp data_readers.cpp output_readers.cpp report_readers.cpp study_readers.cpp)
target_link_libraries(fuzz_support PUBLIC test_support scalelab_app scalelab_workloads)

scalelab_test(readers_test SOURCES allocation_watch.cpp limits_test.cpp mutation_test.cpp regression_test.cpp)
target_link_libraries(readers_test PRIVATE fuzz_support)
# Inlined into its callers, the replacement of new looks to GCC like a mismatch with free.
set_source_files_properties(allocation_watch.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Every build compiles the entry points, and only one with libFuzzer can link them.
add_library(fuzz_entry OBJECT libfuzzer_entry.cpp)
target_link_libraries(fuzz_entry PUBLIC fuzz_support)
if(SCALELAB_FUZZ)
  add_test_program(fuzz_readers)
  target_link_libraries(fuzz_readers PRIVATE fuzz_entry -fsanitize=fuzzer)
endif()
