library_sources += files(
  'framer.c',
  'parser.c',
  'scanner.c',
)
