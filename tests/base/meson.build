check_suites += {
  'containers': files('containers.c'),
  'number': files('number.c'),
}
