library_sources += files(
  'log.c',
  'ninja.c',
  'outputs.c',
  'runs.c',
)
