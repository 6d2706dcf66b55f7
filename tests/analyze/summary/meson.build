check_suites += {
  'summary': files('summary.c'),
  'summary-bins': files('bins.c'),
  'summary-keys': files('keys.c'),
}
