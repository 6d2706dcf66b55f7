library_sources += files(
  'collect.c',
  'copies.c',
  'devices.c',
  'digest.c',
  'gaps.c',
  'gpu.c',
  'launches.c',
  'markers.c',
  'overlaps.c',
  'timeline.c',
)
