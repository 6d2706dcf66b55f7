library_sources += files(
  'chrome.c',
  'counters.c',
  'export.c',
  'flows.c',
  'habits.c',
  'identity.c',
  'interpreter.c',
  'pairs.c',
  'roles.c',
  'spans.c',
  'split.c',
  'tracks.c',
)
