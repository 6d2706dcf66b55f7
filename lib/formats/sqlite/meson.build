library_sources += files(
  'container.c',
  'database.c',
  'image.c',
  'index.c',
  'rows.c',
  'snapshot.c',
  'vfs.c',
)
