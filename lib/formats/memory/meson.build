library_sources += files(
  'memory.c',
)
