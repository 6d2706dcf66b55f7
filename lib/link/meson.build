library_sources += files(
  'clocks.c',
  'devices.c',
  'endpoints.c',
  'launches.c',
  'linker.c',
  'load.c',
)
