library_sources += files(
  'clock_groups.c',
  'collect.c',
  'correlate.c',
  'credit.c',
  'devices.c',
  'digest.c',
  'gpu_sets.c',
  'launch_index.c',
  'metrics.c',
  'plots.c',
  'ranges.c',
  'tables.c',
)
