library_sources += files(
  'fold.c',
  'groups.c',
  'merge.c',
  'quantiles.c',
  'rows.c',
  'spread.c',
  'summary.c',
  'tree.c',
)
