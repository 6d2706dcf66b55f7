library_sources += files(
  'annotations.c',
  'events.c',
  'flows.c',
  'perfetto.c',
  'rocm.c',
  'sequences.c',
  'slices.c',
  'tracks.c',
)
