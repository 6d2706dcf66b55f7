library_sources += files(
  'order.c',
  'plan.c',
  'report.c',
  'table.c',
)
