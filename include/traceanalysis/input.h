/* Inputs: what to read. Every reader, analysis and writer takes one.
 *
 * Nothing is opened until an input is used, and it may be used many times, by one call at a time.
 * Formats are recognised by content, gzipped or not. Inputs are never changed.
 */
#ifndef TRACEANALYSIS_INPUT_H
#define TRACEANALYSIS_INPUT_H

#include <traceanalysis/table.h>
#include <traceanalysis/trace.h>

TRA_BEGIN_DECLS

typedef struct tra_input tra_input;

/** Makes an input that holds nothing yet. The caller frees it. */
TRA_API tra_error *tra_input_new(tra_input **input);

/** Adds a file, or a folder to be walked in name order without its hidden files. */
TRA_API tra_error *tra_input_add_path(tra_input *input, const char *path);

/** Adds the bytes of a file, called `name` in messages. They are not copied, and must outlive
 *  the input and its readers. */
TRA_API tra_error *tra_input_add_memory(tra_input *input, const char *name, const void *data,
                                        size_t size);

/** Adds what remains to be read from a descriptor, which stays the caller's to close after the
 *  input and its readers are freed. A pipe can be used only once. */
TRA_API tra_error *tra_input_add_descriptor(tra_input *input, const char *name, int32_t descriptor);

/** Puts the next bytes of a file, at most `capacity`, in `buffer`, and their number in `size`: any
 *  number will do, and 0 is the end. Returns 0, or an errno value, which counts as a failed read.
 *  After the end or a failure it is not called again. It must not use the input or its readers,
 *  throw, or jump out. Since 1.1. */
typedef int32_t (*tra_read_fn)(void *context, void *buffer, size_t capacity, size_t *size);

/** Adds the file that `callback` gives, called `name` in messages. Like a pipe, it can be used only
 *  once. The callback runs only on the thread that is calling the library, so calls on this input
 *  ignore the "threads" option. `context` must outlive the input and its readers. Since 1.1. */
TRA_API tra_error *tra_input_add_callback(tra_input *input, const char *name, tra_read_fn callback,
                                          void *context);

/** Adds a trace in memory. It is not copied: it must outlive the input and its readers, and stay
 *  unchanged while a call or a reader uses it. */
TRA_API tra_error *tra_input_add_trace(tra_input *input, const tra_trace *trace);

/** Adds one part of a file, as a row of tra_input_list_parts() names it. As in a folder, a file
 *  that proves unreadable is then a warning, unless reading is strict. */
TRA_API tra_error *tra_input_add_part(tra_input *input, const char *file, int64_t part);

/** Lists the parts that can be read on their own, such as files and OTF2 locations, to share them
 *  among machines. Columns: file, part, label, format, bytes and, since 1.1, run: rows that
 *  have the same one are the files of one run, to be added to one input. The caller frees the
 *  table. */
TRA_API tra_error *tra_input_list_parts(tra_input *input, const tra_options *options,
                                        tra_table **parts);

/** Lists the warnings of the latest call that used this input, whether or not it failed. Columns:
 *  code (a tra_diagnostic_code), name, severity ("warning" or "note"), count, path, offset, line,
 *  message (whole, as for an error). The caller frees the table. */
TRA_API tra_error *tra_input_list_diagnostics(const tra_input *input, tra_table **diagnostics);

/** Loads what passes the filters into one trace, which the caller frees. The rest is gone: the time
 *  of a child that was dropped becomes its parent's own. A folder's .ninja_log is not loaded, so
 *  give the folder itself to the build report. */
TRA_API tra_error *tra_input_load(tra_input *input, const tra_options *options, tra_trace **trace);

TRA_API void tra_input_free(tra_input *input);

/** Lists the formats of traces. Columns: name (as tra_input_list_parts() gives it), enabled and
 *  description. `enabled` is 0 if the library was built without what the format needs; such a file
 *  is then TRA_ERROR_UNSUPPORTED. The caller frees the table. Since 1.1. */
TRA_API tra_error *tra_formats_list(tra_table **table);

TRA_END_DECLS

#endif
