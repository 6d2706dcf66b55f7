library_sources += files(
  'definitions.c',
  'edges.c',
  'event.c',
  'event_table.c',
  'late_links.c',
  'list.c',
  'rank.c',
  'reader.c',
)
