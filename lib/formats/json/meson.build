library_sources += files(
  'boundary.c',
  'container.c',
  'cursor.c',
  'framer.c',
  'mend.c',
  'parser.c',
  'scanner.c',
  'walker.c',
)
