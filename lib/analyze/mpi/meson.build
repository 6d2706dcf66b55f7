library_sources += files(
  'collect.c',
  'digest.c',
  'efficiency.c',
  'mpi.c',
  'profile.c',
  'tables.c',
  'waits.c',
)
