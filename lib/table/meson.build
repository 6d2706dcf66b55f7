library_sources += files(
  'cells.c',
  'chart.c',
  'order.c',
  'origin.c',
  'pack.c',
  'plan.c',
  'prose.c',
  'report.c',
  'table.c',
)
