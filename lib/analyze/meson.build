library_sources += files(
  'list.c',
  'rank.c',
)
subdir('build')
subdir('correlate')
subdir('gpu')
subdir('summary')
