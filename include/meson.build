public_headers = files(
  'traceanalysis/analysis.h',
  'traceanalysis/api.h',
  'traceanalysis/arrow.h',
  'traceanalysis/error.h',
  'traceanalysis/event.h',
  'traceanalysis/input.h',
  'traceanalysis/options.h',
  'traceanalysis/reader.h',
  'traceanalysis/report.h',
  'traceanalysis/sampler.h',
  'traceanalysis/table.h',
  'traceanalysis/timeline.h',
  'traceanalysis/trace.h',
  'traceanalysis/traceanalysis.h',
  'traceanalysis/traceanalysis.hpp',
)
install_headers(public_headers, subdir: 'traceanalysis')
