library_sources += files(
  'detect.c',
  'exports.c',
  'far_spans.c',
  'input.c',
  'job.c',
  'lost_times.c',
  'parts.c',
  'pass.c',
  'runs.c',
  'scan.c',
  'walk.c',
  'windows.c',
)
