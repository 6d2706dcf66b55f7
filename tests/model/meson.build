check_suites += {'sampler': files('test_sampler.c')}
