library_sources += files(
  'compare.c',
  'list.c',
  'rank.c',
)
subdir('build')
subdir('correlate')
subdir('gpu')
subdir('summary')
