library_sources += files('recognize.c')
if not sqlite.found()
  subdir_done()
endif

library_arguments += '-DTRA_HAVE_SQLITE'
library_sources += files(
  'container.c',
  'database.c',
  'image.c',
  'index.c',
  'rows.c',
  'snapshot.c',
  'vfs.c',
)
