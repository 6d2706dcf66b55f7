library_sources += files(
  'arguments.c',
  'builder.c',
  'filter.c',
  'intervals.c',
  'nesting.c',
  'options.c',
  'sampler.c',
  'trace.c',
  'transfer.c',
  'window.c',
)
