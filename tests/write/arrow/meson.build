check_suites += {'arrow': files('arrow.c')}
