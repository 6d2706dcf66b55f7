check_suites += {
  'containers': files('containers.c'),
  'inflater': files('inflater.c'),
  'nearest': files('nearest.c'),
  'number': files('number.c'),
  'output': files('output.c'),
  'source': files('source.c'),
  'text': files('text.c'),
}
