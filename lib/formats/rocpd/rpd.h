/* The RPD family: what rocmProfileData's tracer writes. */
#ifndef TRA_FORMATS_ROCPD_RPD_H
#define TRA_FORMATS_ROCPD_RPD_H

#include "formats/rocpd/decoder.h"

/* The indexes, with their columns. */
enum {
    RPD_LONG_STRINGS = ROCPD_METADATA + 1, /* id, string: the calls' arguments, from version 3 */
    RPD_CALL_OF_OP,                        /* op, call */
    RPD_OPS_OF_CALL,                       /* call */
    RPD_LAUNCHES,                          /* call, kernel name, arguments */
    RPD_COPIES,                            /* call, size, width, height, kind, arguments */
    RPD_COUNTERS,                          /* op, name, value */
};

extern const rocpd_family tra_rpd_family;
extern const rocpd_content tra_rpd_ops, tra_rpd_calls, tra_rpd_monitor;

/* The name of the node that a pid or a GPU's id belongs to, or 0 for the first or only one. */
uint32_t tra_rpd_node(rocpd_decoder *decoder, const char *stride_tag, int64_t id);

#endif
