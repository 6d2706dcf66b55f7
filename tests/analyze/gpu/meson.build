check_suites += {
  'gpu-tables': files('tables.c', 'workload.c'),
  'gpu-files': files('files.c', 'workload.c'),
  'gpu-formats': files('formats.c', 'workload.c'),
  'gpu-model': files('model.c', 'workload.c'),
}
