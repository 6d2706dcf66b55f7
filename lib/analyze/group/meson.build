library_sources += files(
  'exact_sum.c',
  'fold.c',
  'grouping.c',
  'groups.c',
  'keys.c',
  'names.c',
  'quantiles.c',
)
