library_sources += files(
  'collect.c',
  'copies.c',
  'devices.c',
  'digest.c',
  'gaps.c',
  'gpu.c',
  'identify.c',
  'launches.c',
  'markers.c',
  'moments.c',
  'overlaps.c',
)
