library_sources += files(
  'api.c',
  'buffer.c',
  'demangle.c',
  'descriptor.c',
  'diagnostics.c',
  'error.c',
  'escape.c',
  'file_status.c',
  'glob.c',
  'lines.c',
  'map.c',
  'nearest.c',
  'number.c',
  'output.c',
  'paths.c',
  'pool.c',
  'read_ahead.c',
  'serial.c',
  'source.c',
  'text.c',
  'vector.c',
  'view.c',
  'workers.c',
)

library_sources += files(isal.found() ? 'inflater_isal.c' : 'inflater_zlib.c')

# Without a C++ runtime, function names stay mangled.
foreach name : ['stdc++', 'c++abi']
  cxx_runtime = cc.find_library(name, required: false)
  if cxx_runtime.found() and cc.has_function('__cxa_demangle', dependencies: cxx_runtime)
    library_dependencies += cxx_runtime
    other_link_flags += '-l' + name
    library_arguments += '-DTRA_HAVE_CXA_DEMANGLE'
    break
  endif
endforeach
