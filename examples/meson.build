# A host's build makes a program only if it runs it, and installs none.
is_own_build = not meson.is_subproject()
cli = static_library('cli', 'cli/cli.c', 'cli/describe.c', 'cli/flags.c',
  dependencies: traceanalysis,
  build_by_default: is_own_build,
  override_options: ['c_std=c11'],
)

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
    build_by_default: is_own_build,
    override_options: ['c_std=c11'],
    install: is_own_build,
    install_rpath: '$ORIGIN' / to_prefix['bindir'] / get_option('libdir'),
  )}
  meson.override_find_program(name, programs[name])
endforeach
if not is_own_build
  subdir_done()
endif

if meson.can_run_host_binaries()
  subdir('help')
else
  message('Man pages and bash completion are left out: making them takes an exe_wrapper.')
endif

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

if otf2.found()
  executable('make-sample-otf2', 'samples/make-otf2.c', dependencies: otf2)
endif
if sqlite.found()
  executable('make-sample-rocpd', 'samples/make-rocpd.c', dependencies: sqlite)
endif
executable('make-sample-pytorch', 'samples/make-pytorch.c')
