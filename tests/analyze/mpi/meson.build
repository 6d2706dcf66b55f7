mpi_script = files('../../formats/otf2/writer.c', 'script.c')
check_suites += {
  'mpi-planted': files('planted.c') + mpi_script,
  'mpi-rules': files('rules.c') + mpi_script,
  'mpi-sources': files('sources.c') + mpi_script,
}
