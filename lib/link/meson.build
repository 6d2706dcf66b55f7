library_sources += files(
  'build_tree.c',
  'clocks.c',
  'compiles.c',
  'devices.c',
  'endpoints.c',
  'hanging.c',
  'join.c',
  'launches.c',
  'linker.c',
  'load.c',
  'operators.c',
)
