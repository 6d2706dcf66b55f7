check_suites += {
  'compare': files('compare.c'),
  'rank': files('rank.c'),
}
subdir('build')
subdir('correlate')
subdir('gpu')
subdir('group')
subdir('mpi')
subdir('summary')
