/* Arrow streams as Python capsules.
 *
 * A capsule's destructor may run while an exception is in flight or the interpreter shuts down,
 * when a ctypes callback cannot, so it is here. Python's functions are looked up in the running
 * process, as ctypes does, and the library links to no libpython.
 */
#include "base/error.h"

#include <traceanalysis/arrow.h>

#include <dlfcn.h>
#include <stdlib.h>

#define CAPSULE_NAME "arrow_array_stream"

typedef void *capsule_maker(void *pointer, const char *name, void (*destructor)(void *));
typedef void *capsule_getter(void *capsule, const char *name);

static void destroy_capsule(void *capsule)
{
    capsule_getter *get_pointer = (capsule_getter *)dlsym(RTLD_DEFAULT, "PyCapsule_GetPointer");
    struct ArrowArrayStream *stream = get_pointer(capsule, CAPSULE_NAME);
    if (stream && stream->release)
        stream->release(stream);
    free(stream);
}

static tra_error *make_capsule(const struct ArrowArrayStream *stream, void **capsule)
{
    TRA_REQUIRE_OUTPUT(capsule);
    TRA_REQUIRE(stream);
    capsule_maker *make = (capsule_maker *)dlsym(RTLD_DEFAULT, "PyCapsule_New");
    if (!make)
        return tra_error_new(TRA_ERROR_UNSUPPORTED, TRA_NOWHERE,
                             "a capsule needs a Python interpreter, and this process has none");
    struct ArrowArrayStream *moved = malloc(sizeof *moved);
    if (!moved)
        return tra_error_memory();
    *moved = *stream;
    *capsule = make(moved, CAPSULE_NAME, destroy_capsule);
    if (*capsule)
        return NULL;
    free(moved);
    return tra_error_memory();
}

tra_error *tra_arrow_make_capsule(struct ArrowArrayStream *stream, void **capsule)
{
    tra_error *error = make_capsule(stream, capsule);
    if (error && stream && stream->release)
        stream->release(stream);
    if (stream)
        stream->release = NULL;
    return error;
}
