scalelab_layer(study
  SOURCES capacity.cpp case_runner.cpp case_status.cpp cases.cpp folder_lock.cpp keeper.cpp launch_command.cpp
          process.cpp rank_phases.cpp series_reader.cpp study_file.cpp study_folder.cpp sweep.cpp
          program/agreement.cpp program/contention.cpp program/metric.cpp program/named_files.cpp
          program/placeholders.cpp program/program_keys.cpp program/rank_notes.cpp program/run_folder.cpp
          slurm/batch_script.cpp slurm/client.cpp slurm/jobs.cpp slurm/site.cpp slurm/site_platform.cpp
          slurm/submissions.cpp
  USES core
  LIBRARIES Threads::Threads Boost::headers "${boost_regex}" nlohmann_json::nlohmann_json)
target_compile_definitions(scalelab_study PRIVATE "SCALELAB_BUILD_MPIEXEC=\"${MPIEXEC_EXECUTABLE}\"")
