library_sources += files(
  'container.c',
  'framer.c',
  'parser.c',
  'scanner.c',
)
