scalelab_test(study_test SOURCES identity_test.cpp process_test.cpp program_test.cpp slurm_test.cpp study_property_test.cpp
              study_test.cpp USES study workloads)
