library_sources += files('csv.c', 'csv_run.c', 'records.c')
