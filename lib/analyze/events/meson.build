library_sources += files(
  'event.c',
  'event_table.c',
  'list.c',
  'rank.c',
  'reader.c',
)
