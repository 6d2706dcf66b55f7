library_sources += files(
  'order.c',
  'plan.c',
  'prose.c',
  'report.c',
  'table.c',
)
