check_suites += {
  'gpu-tables': files('tables.c', 'workload.c'),
  'gpu-digest': files('digest.c', 'workload.c'),
  'gpu-files': files('files.c', 'workload.c'),
  'gpu-formats': files('formats.c', 'workload.c'),
  'gpu-model': files('model.c', 'workload.c'),
  'gpu-ranks': files('ranks.c', 'workload.c'),
  'gpu-training-model': files('training_model.c', 'workload.c'),
}
