check = dependency('check', required: get_option('tests'))
if not check.found()
  subdir_done()
endif

test_include = include_directories('.')
# The wrappers let a test fail each of the library's allocations in turn.
test_support = declare_dependency(
  link_whole: static_library('support',
    'support/allocation.c',
    'support/files.c',
    'support/handles.c',
    'support/main.c',
    'support/spans.c',
    dependencies: [check, traceanalysis_internal],
  ),
  link_args: ['-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup'],
  dependencies: [check, traceanalysis_internal],
  include_directories: test_include,
)

# Each folder adds to these: a program's name, and its sources.
check_suites = {}
fuzz_targets = {}

subdir('base')
subdir('model')
subdir('table')
subdir('formats')
subdir('read')
subdir('link')
subdir('analyze')
subdir('write')
subdir('abi')
subdir('bench')

foreach name, sources : check_suites
  test(name, executable('test-' + name, sources, dependencies: test_support),
    protocol: 'tap',
    env: {'CK_TAP_LOG_FILE_NAME': '-', 'CK_VERBOSITY': 'silent'},
    suite: 'c',
    timeout: 600,
  )
endforeach

subdir('fuzz')
