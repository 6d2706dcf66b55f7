check_suites += {'tables': files('tables.c')}
check_suites += {'labels': files('labels.c')}
check_suites += {'documents': files('documents.c')}
check_suites += {'table-copies': files('copies.c')}
