library_sources += files(
  'boundary.c',
  'container.c',
  'framer.c',
  'mend.c',
  'parser.c',
  'scanner.c',
)
