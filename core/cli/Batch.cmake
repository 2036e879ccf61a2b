# `graze batch` hands over to this program under mpirun, so that graze itself needs no MPI.
if(NOT graze_has_MPI)
  return()
endif()

add_executable(graze_batch_mpi programs/batch_mpi.c)
set_target_properties(graze_batch_mpi PROPERTIES
  OUTPUT_NAME graze-batch-mpi RUNTIME_OUTPUT_DIRECTORY ${GRAZE_PRIVATE_DIR}
  INSTALL_RPATH "$ORIGIN;$ORIGIN/..")
target_link_libraries(graze_batch_mpi PRIVATE graze_commands PkgConfig::openmpi)
add_dependencies(graze_cli graze_batch_mpi)
