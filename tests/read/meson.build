check_suites += {
  'callback': files('callback.c'),
  'far-spans': files('far_spans.c'),
  'filters': files('filters.c'),
  'inputs': files('inputs.c'),
  'lost-times': files('lost_times.c'),
  'reader': files('reader.c'),
  'shortage': files('shortage.c', '../formats/otf2/writer.c', '../formats/rocpd/fixtures.c'),
  'stream': files('stream.c'),
  'threads': files('threads.c'),
}
fuzz_targets += {'detect': files('fuzz.c')}
