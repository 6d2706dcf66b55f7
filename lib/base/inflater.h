/* Undoing gzip, by ISA-L or by zlib, whichever the build chose. */
#ifndef TRA_BASE_INFLATER_H
#define TRA_BASE_INFLATER_H

#include "base/common.h"

typedef struct tra_inflater tra_inflater;

/* The bytes that are yet to be inflated, and the room that is left. Each is under 4 GiB. */
typedef struct tra_inflating {
    unsigned char *in, *out;
    size_t in_size, out_size;
} tra_inflating;

typedef enum tra_inflated {
    TRA_INFLATED_SOME,   /* maybe nothing, if it needs more bytes */
    TRA_INFLATED_MEMBER, /* to its end; the next byte would start another */
    TRA_INFLATED_CORRUPT,
    TRA_INFLATED_NO_MEMORY,
} tra_inflated;

/* NULL when out of memory. */
tra_inflater *tra_inflater_new(void);

tra_inflated tra_inflate(tra_inflater *inflater, tra_inflating *bytes);

void tra_inflater_free(tra_inflater *inflater);

#endif
