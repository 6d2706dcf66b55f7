executable('bench-make-mpi', 'make-mpi.c', dependencies: otf2, include_directories: test_include)
executable('bench-make-otf2', 'make-otf2.c', dependencies: otf2, include_directories: test_include)
executable('bench-make-rocpd', 'make-rocpd.c', dependencies: sqlite, include_directories: test_include)
