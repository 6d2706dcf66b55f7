check_suites += {'graph-formats': files('test_graph.c')}
fuzz_targets += {
  'deps': files('fuzz_deps.c'),
  'manifest': files('fuzz_manifest.c'),
}
