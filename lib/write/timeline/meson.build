library_sources += files(
  'align.c',
  'chrome.c',
  'flows.c',
  'folded.c',
  'lanes.c',
  'perfetto.c',
  'perfetto_tracks.c',
  'processes.c',
  'timeline.c',
)
