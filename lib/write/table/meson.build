library_sources += files(
  'cell.c',
  'data.c',
  'text.c',
  'write.c',
)
