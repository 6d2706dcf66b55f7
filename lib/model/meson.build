library_sources += files(
  'arguments.c',
  'builder.c',
  'filter.c',
  'nesting.c',
  'options.c',
  'report.c',
  'sampler.c',
  'table.c',
  'table_order.c',
  'trace.c',
  'transfer.c',
  'window.c',
)
