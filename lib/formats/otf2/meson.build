library_sources += files('recognize.c')
if not otf2.found()
  library_sources += files('absent.c')
  subdir_done()
endif

library_sources += files(
  'anchor.c',
  'archive.c',
  'attributes.c',
  'clock.c',
  'communicators.c',
  'counters.c',
  'definition_list.c',
  'definitions.c',
  'endpoints.c',
  'exchanges.c',
  'file.c',
  'framing.c',
  'location.c',
  'otf2.c',
  'pairing.c',
  'places.c',
  'regions.c',
  'samples.c',
  'spans.c',
  'unused.c',
)
