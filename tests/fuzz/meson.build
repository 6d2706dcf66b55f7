# Without -Dfuzzers=true the targets are still compiled, so that they cannot rot.
foreach name, sources : fuzz_targets
  if get_option('fuzzers')
    executable('fuzz-' + name, sources,
      dependencies: traceanalysis_internal,
      include_directories: test_include,
      link_args: '-fsanitize=fuzzer',
    )
  else
    static_library('fuzz-' + name, sources,
      dependencies: traceanalysis_internal,
      include_directories: test_include,
    )
  endif
endforeach
