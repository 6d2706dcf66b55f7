/* What PyTorch's names mean, in whichever format they come. A caller's trace may use them too. */
#ifndef TRA_FORMATS_PYTORCH_WORDS_H
#define TRA_FORMATS_PYTORCH_WORDS_H

#include "model/trace.h"

/* The common names of an operator's arguments: PyTorch's own, so that no list holds them twice. */
#define TRA_ARGUMENT_SHAPES "Input Dims"
#define TRA_ARGUMENT_DTYPES "Input type"
/* A kernel, or a span of TRA_SPAN_COLLECTIVE, has this one if it describes a collective. */
#define TRA_ARGUMENT_COLLECTIVE "Collective name"

/* The name of the spans of TRA_SPAN_ALLOCATION. Other roles depend on the category. */
#define TRA_PYTORCH_ALLOCATION "[memory]"

/* The category of the Python frames that with_stack=True records. */
#define TRA_PYTORCH_FRAME "python_function"

tra_span_role tra_pytorch_role(tra_text category, tra_text name);

/* What one rank says of its part in a collective. The texts last as long as the arguments. */
typedef struct tra_collective_facts {
    tra_text name, group; /* the group may be absent */
    int64_t group_size;   /* or TRA_NULL_INT, like the next */
    int64_t bytes;        /* of the larger of what goes in and what comes out */
} tra_collective_facts;

/* False if the arguments describe no collective. The group may be spelled in `scratch`. */
bool tra_read_collective(tra_text arguments, tra_buffer *scratch, tra_collective_facts *facts);

/* What an allocator holds after the event of a span of TRA_SPAN_ALLOCATION. */
typedef struct tra_allocator_state {
    int64_t allocated, reserved; /* the second may be TRA_NULL_INT */
    int64_t device;              /* TRA_NULL_INT for the host */
} tra_allocator_state;

/* False if the arguments do not say. */
bool tra_read_allocator_state(tra_text arguments, tra_allocator_state *state);

#endif
