/* What a span of the kind "command" says of itself, whichever build tool ran it. */
#ifndef TRA_MODEL_COMMANDS_H
#define TRA_MODEL_COMMANDS_H

#include "model/arguments.h"

/* Its categories. */
#define TRA_COMMAND_COMPILE "compile"
#define TRA_COMMAND_LINK "link"
#define TRA_COMMAND_ARCHIVE "archive"
#define TRA_COMMAND_OTHER "other"

/* Its arguments: the Unix time at which its run began, if known, and where that run's clock starts
 * when several are laid end to end. */
#define TRA_COMMAND_RUN_ORIGIN "run_origin_ns"
#define TRA_COMMAND_RUN_OFFSET "run_offset_ns"
/* The files that it wrote, one to a line. */
#define TRA_COMMAND_OUTPUTS "outputs"

static inline bool tra_command_compiles(const tra_trace *trace, const tra_span *command)
{
    return tra_text_equals(tra_trace_name(trace, command->category), TRA_TEXT(TRA_COMMAND_COMPILE));
}

static inline bool tra_command_links(const tra_trace *trace, const tra_span *command)
{
    tra_text category = tra_trace_name(trace, command->category);
    return tra_text_equals(category, TRA_TEXT(TRA_COMMAND_LINK)) ||
           tra_text_equals(category, TRA_TEXT(TRA_COMMAND_ARCHIVE));
}

#endif
