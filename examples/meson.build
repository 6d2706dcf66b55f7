executable('make-sample-rocpd', 'samples/make-rocpd.c', dependencies: sqlite)
