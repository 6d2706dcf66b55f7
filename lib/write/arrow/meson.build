library_sources += files(
  'array.c',
  'capsule.c',
  'schema.c',
  'stream.c',
)
library_dependencies += dependency('dl')
