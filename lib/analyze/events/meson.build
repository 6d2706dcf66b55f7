library_sources += files(
  'edges.c',
  'event.c',
  'event_table.c',
  'list.c',
  'rank.c',
  'reader.c',
)
