check_suites += {'plan': files('plan.c'), 'prose': files('prose.c')}
