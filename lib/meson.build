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
  # Older mesons give a subproject its host's standard.
  'override_options': ['c_std=c11'],
}
if get_option('wheel')
  subdir_done()
endif

# A default of 'both' in project() would override a host's choice, so it is made here instead.
has_shared = get_option('default_library') != 'static'
has_static = get_option('default_library') != 'shared' or not meson.is_subproject()
# Of a subproject, the host's installed programs need the shared library and nothing else.
library_settings += {'install': has_shared or not meson.is_subproject()}
versions = {'version': meson.project_version(), 'soversion': 1}
if has_shared and has_static
  libraries = both_libraries('traceanalysis', library_sources, kwargs: library_settings + versions)
  shared = libraries.get_shared_lib()
  static = libraries.get_static_lib()
elif has_shared
  shared = shared_library('traceanalysis', library_sources, kwargs: library_settings + versions)
else
  static = static_library('traceanalysis', library_sources, kwargs: library_settings)
endif

traceanalysis = declare_dependency(
  link_with: has_shared ? shared : static,
  include_directories: public_include,
)
meson.override_dependency('traceanalysis', traceanalysis, static: not has_shared)
if has_shared and has_static
  meson.override_dependency('traceanalysis',
    declare_dependency(link_with: static, include_directories: public_include),
    static: true,
  )
endif

if has_static
  # With the internal headers and symbols, for tests.
  traceanalysis_internal = declare_dependency(
    link_with: static,
    include_directories: [public_include, library_include],
    dependencies: library_dependencies,
  )
endif
