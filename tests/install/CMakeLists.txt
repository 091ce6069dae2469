# Installs this build, moves the prefix, and uses it as someone without the checkout would.
add_test(NAME install_test COMMAND "${SCALELAB_TEST_PYTHON}" -B -m pytest -q "${CMAKE_CURRENT_SOURCE_DIR}")
set(environment ${mpi_test_environment} "SCALELAB_BUILD=${PROJECT_BINARY_DIR}" "CMAKE=${CMAKE_COMMAND}"
    "CPACK=${CMAKE_CPACK_COMMAND}" "CXX=${CMAKE_CXX_COMPILER}" "CMAKE_GENERATOR=${CMAKE_GENERATOR}"
    "SCALELAB_MPIRUN=${MPIEXEC_EXECUTABLE}")
if(CMAKE_CXX_FLAGS OR sanitizer_flags)
  # Libraries with a sanitizer need it in the program too.
  list(JOIN sanitizer_flags " " flags)
  list(APPEND environment "CXXFLAGS=${CMAKE_CXX_FLAGS} ${flags}")
endif()
set_tests_properties(install_test PROPERTIES LABELS install TIMEOUT 1800 SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}")
