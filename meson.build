project('traceanalysis', 'c',
  version: '1.1.0',
  license: 'MIT',
  meson_version: '>=1.0',
  default_options: [
    'c_std=c11',
    'buildtype=release',
    'warning_level=2',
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
otf2 = dependency('otf2', version: '>=3.0', required: get_option('otf2'))
# A rocpd package lists its databases in YAML, so the two are used together or not at all.
yaml = dependency('yaml-0.1', required: get_option('sqlite'))
sqlite = dependency('sqlite3', required: get_option('sqlite').require(yaml.found()))
if not sqlite.found()
  yaml = sqlite
endif
threads = dependency('threads')
yajl = dependency('yajl')
zlib = dependency('zlib')
# Used as a header alone.
xxhash = dependency('libxxhash').partial_dependency(compile_args: true, includes: true)

summary(
  {
    'otf2 (OTF2 archives)': otf2.found(),
    'sqlite (rocpd databases)': sqlite.found(),
    'isal (faster gzip)': isal.found(),
  },
  section: 'Optional parts',
  bool_yn: true,
)

subdir('lib')
if get_option('wheel')
  subdir('python')
  subdir_done()
endif

# The installed tree may be moved, so its parts find each other by relative paths. A folder that
# was put outside the prefix is absolute, and joining leaves it so.
to_prefix = {}
foreach name : ['bindir', 'libdir']
  steps = []
  foreach step : get_option(name).split('/')
    steps += step in ['', '.'] ? [] : '..'
  endforeach
  to_prefix += {name: get_option(name).startswith('/') ? get_option('prefix') : '/'.join(steps)}
endforeach

subdir('examples')
if meson.is_subproject()
  subdir_done()
endif

subdir('include')
subdir('pkgconfig')
tests = get_option('tests').require(otf2.found() and sqlite.found(),
  error_message: 'the tests need the options otf2 and sqlite',
)
if tests.allowed()
  subdir('tests')
endif
