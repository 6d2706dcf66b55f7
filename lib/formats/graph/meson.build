library_sources += files(
  'deps_log.c',
  'graph.c',
  'make.c',
  'manifest.c',
)
