check_suites += {
  'ninja': files('test_ninja.c'),
  'ninja-runs': files('test_runs.c'),
}
fuzz_targets += {'ninja': files('fuzz_ninja.c')}
