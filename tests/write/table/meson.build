check_suites += {'tables': files('tables.c')}
