library_sources += files(
  'join.c',
  'paths.c',
)
