library_sources += files('container.c', 'rows.c')
