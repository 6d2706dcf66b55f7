project('traceanalysis', 'c',
  version: '1.0.0',
  license: 'MIT',
  meson_version: '>=1.0',
  default_options: [
    'c_std=c11',
    'buildtype=release',
    'warning_level=2',
    'default_library=both',
  ],
)

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', language: 'c')
add_project_arguments(
  cc.get_supported_arguments(
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wmissing-prototypes',
    '-Wvla',
    '-Wundef',
    '-Wno-missing-field-initializers',
    # Fused multiply-add would make results differ between processors.
    '-ffp-contract=off',
  ),
  language: 'c',
)

public_include = include_directories('include')
library_include = include_directories('lib')

math = cc.find_library('m')
isal = dependency('libisal', required: get_option('isal'))
otf2 = dependency('otf2', version: '>=3.0')
sqlite = dependency('sqlite3')
threads = dependency('threads')
yajl = dependency('yajl')
yaml = dependency('yaml-0.1')
zlib = dependency('zlib')
# Used as a header alone.
xxhash = dependency('libxxhash').partial_dependency(compile_args: true, includes: true)

subdir('lib')
if get_option('wheel')
  subdir('python')
  subdir_done()
endif

subdir('include')
subdir('pkgconfig')
subdir('examples')
if get_option('tests').allowed()
  subdir('tests')
endif
