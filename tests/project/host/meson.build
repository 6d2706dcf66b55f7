# A project that has the library as a subproject. Its tests link the checkout into subprojects/.
project('host', 'c', default_options: ['c_std=c99'])

request = {'default': {}, 'static': {'static': true}, 'shared': {'static': false}}
traceanalysis = dependency('traceanalysis',
  version: '>=1.0',
  allow_fallback: true,
  kwargs: request[get_option('link')],
)
executable('host', 'time_trace.c', dependencies: traceanalysis, install: true)
