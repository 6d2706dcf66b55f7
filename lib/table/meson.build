library_sources += files(
  'order.c',
  'report.c',
  'table.c',
)
