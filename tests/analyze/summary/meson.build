check_suites += {'summary': files('summary.c')}
