subdir('arrow')
subdir('html')
subdir('table')
subdir('timeline')
