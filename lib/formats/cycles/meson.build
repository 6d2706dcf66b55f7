library_sources += files(
  'calyx.c',
  'syntax.c',
)
