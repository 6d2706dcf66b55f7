subdir('build')
subdir('correlate')
subdir('gpu')
subdir('summary')
