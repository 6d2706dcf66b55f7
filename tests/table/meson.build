check_suites += {'cells': files('cells.c'), 'plan': files('plan.c'), 'prose': files('prose.c')}
