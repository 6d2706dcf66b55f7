library_sources += files(
  'align.c',
  'build.c',
  'chrome.c',
  'flows.c',
  'folded.c',
  'lanes.c',
  'perfetto.c',
  'perfetto_tracks.c',
  'processes.c',
  'refilter.c',
  'timeline.c',
  'units.c',
)
