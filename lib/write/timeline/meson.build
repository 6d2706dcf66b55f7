library_sources += files(
  'lanes.c',
)
