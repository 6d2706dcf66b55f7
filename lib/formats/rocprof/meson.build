library_sources += files(
  'csv.c',
  'csv_run.c',
  'json.c',
  'json_names.c',
  'records.c',
)
