library_sources += files(
  'changes.c',
  'compare.c',
  'paths.c',
)
