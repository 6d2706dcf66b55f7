library_sources += files(
  'detect.c',
  'event.c',
  'event_table.c',
  'input.c',
  'job.c',
  'load.c',
  'parts.c',
  'pass.c',
  'reader.c',
  'scan.c',
  'walk.c',
  'within.c',
)
