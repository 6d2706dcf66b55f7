check_suites += {
  'correlate': files('correlate.c', 'scenes.c'),
  'correlate-devices': files('devices.c', 'scenes.c'),
  'correlate-plots': files('plots.c', 'scenes.c'),
  'correlate-property': files('property.c'),
}
fuzz_targets += {'plots': files('fuzz_plots.c')}
