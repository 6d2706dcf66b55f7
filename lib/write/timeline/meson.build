library_sources += files(
  'arrows.c',
  'chrome.c',
  'folded.c',
  'lanes.c',
  'perfetto.c',
  'perfetto_tracks.c',
  'processes.c',
  'timeline.c',
)
