library_sources += files(
  'arguments.c',
  'builder.c',
  'filter.c',
  'filter_tally.c',
  'intervals.c',
  'nesting.c',
  'option_types.c',
  'options.c',
  'sampler.c',
  'trace.c',
  'transfer.c',
  'window.c',
)
