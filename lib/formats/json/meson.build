library_sources += files(
  'counters.c',
  'flows.c',
  'framer.c',
  'interpreter.c',
  'json.c',
  'pairs.c',
  'parser.c',
  'roles.c',
  'scanner.c',
  'spans.c',
  'tracks.c',
)
