library_sources += files(
  'advice.c',
  'build.c',
  'collapse.c',
  'command_tables.c',
  'commands.c',
  'cost_tables.c',
  'demangle.c',
  'digest.c',
  'join.c',
  'ledger.c',
  'roles.c',
  'tally.c',
  'unit_tables.c',
  'units.c',
  'walk.c',
  'worksheet.c',
)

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
