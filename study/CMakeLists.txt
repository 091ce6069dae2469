scalelab_layer(study
  SOURCES cases.cpp launch_command.cpp process.cpp settings.cpp study_file.cpp study_folder.cpp sweep.cpp
  USES core
  LIBRARIES Threads::Threads)
target_include_directories(scalelab_study SYSTEM PRIVATE "${TOMLPLUSPLUS_INCLUDE_DIR}")
target_compile_definitions(scalelab_study PRIVATE "SCALELAB_BUILD_MPIEXEC=\"${MPIEXEC_EXECUTABLE}\"")
