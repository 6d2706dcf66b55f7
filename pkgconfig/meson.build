# Requires.private would make even users of the shared library install our dependencies' -dev
# packages, though no public header includes theirs. So their flags are spelled out instead.
private_libraries = run_command(find_program('pkg-config', 'pkgconf'),
  '--libs', 'otf2', 'sqlite3', 'yajl', 'yaml-0.1', 'zlib', isal.found() ? ['libisal'] : [],
  check: true,
).stdout().split() + other_link_flags

configure_file(
  input: 'traceanalysis.pc.in',
  output: 'traceanalysis.pc',
  configuration: {
    'prefix': get_option('prefix'),
    'libdir': '${prefix}' / get_option('libdir'),
    'includedir': '${prefix}' / get_option('includedir'),
    'version': meson.project_version(),
    'private_libraries': ' '.join(private_libraries),
  },
  install_dir: get_option('libdir') / 'pkgconfig',
)
