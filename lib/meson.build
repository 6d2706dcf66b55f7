# Each folder adds to these.
library_sources = []
library_arguments = []
library_dependencies = [isal, math, otf2, sqlite, threads, xxhash, yajl, yaml, zlib]
other_link_flags = ['-lm', '-pthread']  # for the dependencies that pkg-config does not know

subdir('base')
subdir('model')
subdir('table')
subdir('formats')
subdir('read')
subdir('link')
subdir('analyze')
subdir('write')

symbol_map = meson.current_source_dir() / 'traceanalysis.map'
library_settings = {
  'c_args': library_arguments,
  'dependencies': library_dependencies,
  'include_directories': [public_include, library_include],
  'gnu_symbol_visibility': 'hidden',
  'link_args': [
    '-Wl,--version-script=' + symbol_map,
    '-Wl,--no-undefined-version',
    # libotf2 keeps a pointer to our error callback for the life of the process.
    '-Wl,-z,nodelete',
  ],
  'link_depends': symbol_map,
}
if get_option('wheel')
  subdir_done()
endif

libraries = both_libraries('traceanalysis', library_sources,
  kwargs: library_settings,
  version: meson.project_version(),
  soversion: 1,
  install: true,
)

traceanalysis = declare_dependency(
  link_with: libraries.get_shared_lib(),
  include_directories: public_include,
)
# With the internal headers and symbols, for tests.
traceanalysis_internal = declare_dependency(
  link_with: libraries.get_static_lib(),
  include_directories: [public_include, library_include],
  dependencies: library_dependencies,
)
meson.override_dependency('traceanalysis', traceanalysis)
