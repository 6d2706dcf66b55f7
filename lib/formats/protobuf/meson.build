library_sources += files('container.c', 'records.c')
