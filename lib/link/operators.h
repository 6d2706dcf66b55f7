/* The operator that GPU work belongs to: the innermost one open on the launching thread when its
 * launch began. */
#ifndef TRA_LINK_OPERATORS_H
#define TRA_LINK_OPERATORS_H

#include "model/trace.h"

/* In a file that has no operators, its markers serve. */
static inline bool tra_serves_as_operator(bool file_has_operators, tra_span_role role,
                                          bool is_marker)
{
    return file_has_operators ? tra_is_operator(role) : is_marker;
}

/* For a loaded trace of one file, with its edges: per span, the name of its operator, or 0. Free
 * the result; NULL when out of memory. */
uint32_t *tra_find_operators(const tra_trace *trace);

#endif
