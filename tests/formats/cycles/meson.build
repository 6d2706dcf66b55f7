check_suites += {'calyx': files('test_calyx.c')}
fuzz_targets += {'cycles': files('fuzz_cycles.c')}
