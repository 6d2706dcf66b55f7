library_sources += files(
  'annotations.c',
  'events.c',
  'flows.c',
  'perfetto.c',
  'release_1_0.c',
  'rocm.c',
  'sequences.c',
  'slices.c',
  'tracks.c',
)
