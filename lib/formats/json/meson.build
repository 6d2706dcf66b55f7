library_sources += files(
  'boundary.c',
  'container.c',
  'cursor.c',
  'framer.c',
  'mend.c',
  'parser.c',
  'pieces.c',
  'records.c',
  'scanner.c',
  'walker.c',
)
