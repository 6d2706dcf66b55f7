check_suites += {'sampler': files('test_sampler.c')}
check_suites += {
  'handles': files('handles.c'),
  'intervals': files('intervals.c'),
  'nesting': files('nesting.c'),
  'walk': files('walk.c'),
}
