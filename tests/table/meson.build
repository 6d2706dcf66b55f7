check_suites += {'plan': files('plan.c')}
