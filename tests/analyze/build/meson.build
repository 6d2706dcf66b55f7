build_fixtures = files('fixtures.c')
check_suites += {
  'build-commands': files('test_commands.c') + build_fixtures,
  'build-digest': files('test_digest.c'),
  'build-graph': files('test_graph.c') + build_fixtures,
  'build-names': files('test_names.c'),
  'build-properties': files('test_properties.c') + build_fixtures,
  'build-report': files('test_report.c') + build_fixtures,
}
fuzz_targets += {'collapse': files('fuzz_collapse.c')}

compiler = find_program('clang++', required: false)
if compiler.found()
  test('build-sample', find_program('test_sample.py'),
    args: [programs['tra-build'], meson.project_source_root() / 'examples/samples/build'],
    suite: 'programs',
    timeout: 300,
  )
  test('build-advice', find_program('test_advice.py'),
    args: [programs['tra-build'], programs['tra-diff']],
    suite: 'programs',
    timeout: 300,
  )
endif
