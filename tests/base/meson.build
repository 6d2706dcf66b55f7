check_suites += {
  'containers': files('containers.c'),
  'number': files('number.c'),
  'text': files('text.c'),
}
