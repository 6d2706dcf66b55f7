check_suites += {
  'correlate': files('correlate.c', 'fixtures.c'),
  'correlate-devices': files('devices.c', 'fixtures.c'),
  'correlate-plots': files('plots.c', 'fixtures.c'),
  'correlate-property': files('property.c'),
}
fuzz_targets += {'plots': files('fuzz_plots.c')}
