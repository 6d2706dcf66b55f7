check_suites += {
  'rocpd-faults': files('faults.c', 'fixtures.c'),
  'rocpd-files': files('files.c', 'fixtures.c'),
  'rocpd-in-use': files('in_use.c', 'fixtures.c'),
  'rocpd-rpd': files('rpd.c', 'fixtures.c'),
  'rocpd-sdk': files('sdk.c', 'fixtures.c'),
}
