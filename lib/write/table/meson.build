library_sources += files(
  'cell.c',
  'data.c',
  'document.c',
  'labels.c',
  'markdown.c',
  'text.c',
  'write.c',
)
