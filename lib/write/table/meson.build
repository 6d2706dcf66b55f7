library_sources += files(
  'cell.c',
  'data.c',
  'labels.c',
  'text.c',
  'write.c',
)
