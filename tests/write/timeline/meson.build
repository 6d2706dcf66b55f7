check_suites += {
  'timeline': files('timeline.c', 'fixtures.c', 'importer.c'),
  'timeline-agreement': files('agreement.c', 'fixtures.c'),
  'timeline-build': files('build.c', 'fixtures.c', 'importer.c'),
  'timeline-chrome': files('chrome.c', 'fixtures.c'),
  'timeline-folded': files('folded.c', 'fixtures.c'),
  'timeline-lanes': files('lanes.c', 'fixtures.c'),
  'timeline-perfetto': files('perfetto.c', 'fixtures.c', 'importer.c'),
  'timeline-to-stream': files('to_stream.c'),
}
