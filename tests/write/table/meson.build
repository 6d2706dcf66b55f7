check_suites += {'tables': files('tables.c')}
check_suites += {'labels': files('labels.c')}
