check_suites += {
  'exact-sum': files('exact_sum.c'),
  'groups': files('groups.c'),
}
