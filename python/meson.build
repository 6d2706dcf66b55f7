# The wheel: the package, with a copy of the library that it loads in preference to any other.
python = import('python').find_installation(pure: false)

python.install_sources(
  'traceanalysis/__init__.py',
  'traceanalysis/_abi.py',
  'traceanalysis/_analyses.py',
  'traceanalysis/_closable.py',
  'traceanalysis/_column.py',
  'traceanalysis/_convert.py',
  'traceanalysis/_errors.py',
  'traceanalysis/_job.py',
  'traceanalysis/_notebook.py',
  'traceanalysis/_options.py',
  'traceanalysis/_otf2.py',
  'traceanalysis/_reader.py',
  'traceanalysis/_sources.py',
  'traceanalysis/_table.py',
  'traceanalysis/_trace.py',
  'traceanalysis/dask.py',
  'traceanalysis/py.typed',
  subdir: 'traceanalysis',
)

python.install_sources(
  'traceanalysis/compat/__init__.py',
  'traceanalysis/compat/_otf2_definitions.py',
  'traceanalysis/compat/_otf2_enums.py',
  'traceanalysis/compat/otf2_reader.py',
  'traceanalysis/compat/trace_parser.py',
  subdir: 'traceanalysis/compat',
)

# Unversioned, since a wheel cannot hold symbolic links.
shared_library('traceanalysis', library_sources,
  kwargs: library_settings,
  install: true,
  install_dir: python.get_install_dir(subdir: 'traceanalysis'),
)
