# How pkg-config and CMake find an installed copy.

# Requires.private would make even users of the shared library install our dependencies' -dev
# packages, though no public header includes theirs. So their flags are spelled out instead.
private_libraries = []
pkg_config = find_program('pkg-config', 'pkgconf', required: false)
foreach name, used : {'otf2': otf2, 'sqlite3': sqlite, 'yajl': yajl, 'yaml': yaml, 'z': zlib, 'isal': isal}
  if used.found() and used.type_name() == 'pkgconfig' and pkg_config.found()
    # Meson may have searched where pkg-config alone would not.
    private_libraries += run_command(pkg_config, '--libs', used.name(),
      env: {'PKG_CONFIG_PATH': ':'.join([used.get_variable('pcfiledir')] + get_option('pkg_config_path'))},
      check: true,
    ).stdout().split()
  elif used.found()
    private_libraries += '-l' + name
  endif
endforeach
private_libraries += other_link_flags

include_from_libdir = to_prefix['libdir'] / get_option('includedir')
package = {
  'version': meson.project_version(),
  'major_version': meson.project_version().split('.')[0],
  'pointer_size': cc.sizeof('void *'),
  'pc_prefix': '${pcfiledir}/..' / to_prefix['libdir'],
  'pc_includedir': '${libdir}' / include_from_libdir,
  'cmake_includedir': include_from_libdir,
  'has_shared': has_shared.to_int(),
  'has_static': has_static.to_int(),
  'private_libraries': ' '.join(private_libraries),
}

configure_file(
  input: 'traceanalysis.pc.in',
  output: '@BASENAME@',
  configuration: package,
  install_dir: get_option('libdir') / 'pkgconfig',
)
foreach template : ['traceanalysis-config.cmake.in', 'traceanalysis-config-version.cmake.in']
  configure_file(
    input: template,
    output: '@BASENAME@',
    configuration: package,
    install_dir: get_option('libdir') / 'cmake/traceanalysis',
  )
endforeach
