test('whole-api-1.0', executable('whole-api-1.0', 'whole_api_1_0.c', dependencies: traceanalysis), suite: 'c')
test('whole-api-1.1', executable('whole-api-1.1', 'whole_api_1_1.c', dependencies: traceanalysis), suite: 'c')

check_suites += {'null-arguments': custom_target(
  input: ['null_arguments.py', public_headers],
  output: 'null_arguments.c',
  command: [import('python').find_installation(), '@INPUT0@', '@OUTPUT@', public_headers],
)}
