check_suites += {
  'inputs': files('inputs.c'),
  'reader': files('reader.c'),
  'threads': files('threads.c'),
}
fuzz_targets += {'detect': files('fuzz.c')}
