check_suites += {
  'json-events': files('events.c'),
  'json-framing': files('framing.c'),
  'json-habits': files('habits.c'),
  'json-recovery': files('recovery.c'),
  'json-scanner': files('agreement.c', 'scanner.c'),
  'json-split': files('outcome.c', 'split.c'),
}
fuzz_targets += {'json': files('agreement.c', 'fuzz.c', 'outcome.c')}
