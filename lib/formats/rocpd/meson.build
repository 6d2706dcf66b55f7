if not sqlite.found()
  library_sources += files('absent.c')
  subdir_done()
endif

library_sources += files(
  'decoder.c',
  'package.c',
  'rocpd.c',
  'rpd.c',
  'rpd_gpu.c',
  'rpd_host.c',
  'sdk.c',
  'sdk_gpu.c',
  'sdk_host.c',
  'sdk_samples.c',
)
