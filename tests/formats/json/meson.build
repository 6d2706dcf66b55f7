check_suites += {
  'json-events': files('events.c'),
  'json-framing': files('framing.c'),
  'json-habits': files('habits.c'),
  'json-recovery': files('recovery.c'),
  'json-scanner': files('agreement.c', 'objects.c', 'scanner.c', 'variants.c'),
  'json-split': files('outcome.c', 'split.c'),
}
fuzz_targets += {'json': files('agreement.c', 'fuzz.c', 'outcome.c', 'variants.c')}

if host_machine.cpu_family() in ['aarch64', 'x86_64']
  test('json-vector-scanner',
    executable('test-json-vector-scanner', 'objects.c', 'variants.c', 'vector_scanner.c',
      dependencies: traceanalysis_internal,
      include_directories: test_include,
    ),
    suite: 'c',
  )
endif
