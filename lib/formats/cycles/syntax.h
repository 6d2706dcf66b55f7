/* The lines of a Calyx cycle dump, as its Rust and Python profilers spell them. */
#ifndef TRA_FORMATS_CYCLES_SYNTAX_H
#define TRA_FORMATS_CYCLES_SYNTAX_H

#include "model/sampler.h"

typedef enum tra_calyx_line_type {
    TRA_CALYX_OTHER, /* such as a log message */
    TRA_CALYX_BLANK,
    TRA_CALYX_CYCLE,
    TRA_CALYX_STACK,       /* indented, with an opening bracket; maybe not well formed */
    TRA_CALYX_UTILIZATION, /* "NAME: VALUE, ..." */
    TRA_CALYX_CLOCK_TICKS, /* Rust's heading */
    TRA_CALYX_PYTHON_START,
    TRA_CALYX_CONTINUOUS, /* Python's list of what is always active */
    TRA_CALYX_TOTAL,      /* Python's mark of a dump that it cut short */
} tra_calyx_line_type;

typedef struct tra_calyx_line {
    tra_calyx_line_type type;
    tra_text content; /* without its keyword and the space around it */
} tra_calyx_line;

tra_calyx_line tra_calyx_classify(tra_text line);

/* Whether these first bytes of a file are a dump's. */
bool tra_calyx_recognize(tra_text head);

/* Splits the content of a stack line into frames, which borrow from it. A stack that is not well
 * formed gives none. False when out of memory. */
TRA_CHECKED bool tra_calyx_parse_stack(tra_text stack, tra_frames *frames);

/* Takes the first "NAME: VALUE" off a utilization line's content; false at its end. */
bool tra_calyx_next_resource(tra_text *list, tra_text *name, tra_text *value);

#endif
