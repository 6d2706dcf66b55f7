check_suites += {
  'rocprof-csv': files('csv.c'),
  'rocprof-json': files('json.c'),
}
fuzz_targets += {
  'rocprof-csv': files('fuzz_csv.c'),
  'rocprof-json': files('fuzz_json.c'),
}
