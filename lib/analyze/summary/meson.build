library_sources += files(
  'bins.c',
  'loaded.c',
  'merge.c',
  'rows.c',
  'spread.c',
  'summary.c',
  'tree.c',
)
