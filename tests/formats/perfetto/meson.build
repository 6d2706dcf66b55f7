check_suites += {'perfetto-reader': files('reader.c')}
fuzz_targets += {'perfetto': files('fuzz.c')}
