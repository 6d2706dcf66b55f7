check_suites += {
  'exact-sum': files('exact_sum.c'),
  'groups': files('groups.c'),
  'group-linked': files('linked.c'),
  'group-names': files('names.c'),
}
