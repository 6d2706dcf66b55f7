library_sources += files(
  'collect.c',
  'correlate.c',
  'credit.c',
  'devices.c',
  'digest.c',
  'metrics.c',
  'plots.c',
  'prepare.c',
  'ranges.c',
  'tables.c',
)
