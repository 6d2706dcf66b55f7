library_sources += files(
  'chart.c',
  'order.c',
  'origin.c',
  'pack.c',
  'plan.c',
  'prose.c',
  'report.c',
  'table.c',
)
