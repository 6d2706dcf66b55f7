executable('bench-make-rocpd', 'make-rocpd.c', dependencies: sqlite, include_directories: test_include)
