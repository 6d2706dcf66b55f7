otf2_writer = files('writer.c')
check_suites += {
  'otf2-archive': files('archive.c') + otf2_writer,
  'otf2-clock': files('clock.c'),
  'otf2-events': files('events.c') + otf2_writer,
  'otf2-faults': files('faults.c') + otf2_writer,
  'otf2-framing': files('framing.c'),
  'otf2-pairing': files('pairing.c', 'reference.c'),
}
fuzz_targets += {
  'otf2-guards': files('fuzz_guards.c'),
  'pairing': files('fuzz_pairing.c', 'reference.c'),
}
