library_sources += files(
  'arrows.c',
  'build.c',
  'chrome.c',
  'folded.c',
  'lanes.c',
  'perfetto.c',
  'perfetto_tracks.c',
  'processes.c',
  'refilter.c',
  'timeline.c',
  'units.c',
)
