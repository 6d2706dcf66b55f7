check_suites += {'groups': files('groups.c')}
