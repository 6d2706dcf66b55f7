cli = static_library('cli', 'cli/cli.c', 'cli/flags.c', dependencies: traceanalysis)

programs = {}
foreach name : [
  'tra-build',
  'tra-compile-timeline',
  'tra-convert',
  'tra-correlate',
  'tra-diff',
  'tra-events',
  'tra-gpu',
  'tra-mpi',
  'tra-summary',
]
  programs += {name: executable(name, name + '.c',
    dependencies: traceanalysis,
    link_with: cli,
    install: true,
    install_rpath: get_option('prefix') / get_option('libdir'),
  )}
endforeach

# The short examples of the API.
foreach name : [
  'ninja',
  'otf2',
  'rocpd',
  'sampler',
  'time_trace',
  'timeline',
]
  executable('api-' + name, 'api' / name + '.c', dependencies: traceanalysis)
endforeach

executable('make-sample-otf2', 'samples/make-otf2.c', dependencies: otf2)
executable('make-sample-rocpd', 'samples/make-rocpd.c', dependencies: sqlite)
executable('make-sample-pytorch', 'samples/make-pytorch.c')
