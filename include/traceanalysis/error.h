/* Errors, which end a call, and the codes of diagnostics, which do not. */
#ifndef TRACEANALYSIS_ERROR_H
#define TRACEANALYSIS_ERROR_H

#include <traceanalysis/api.h>

TRA_BEGIN_DECLS

/** Why a call failed. Free it with tra_error_free(). */
typedef struct tra_error tra_error;

enum tra_error_code {
    TRA_OK = 0,
    TRA_ERROR_MEMORY = 1,
    TRA_ERROR_ARGUMENT = 2,    /**< a NULL handle, an index out of range, a bad option */
    TRA_ERROR_NOT_FOUND = 3,   /**< no such file or folder */
    TRA_ERROR_IO = 4,          /**< reading or writing failed; see tra_error_errno() */
    TRA_ERROR_FORMAT = 5,      /**< not a trace that the library reads */
    TRA_ERROR_DAMAGED = 6,     /**< unreadable damage, or any loss of data under "strict" */
    TRA_ERROR_LIMIT = 7,       /**< the input passes a limit that the message names */
    TRA_ERROR_CANCELLED = 8,   /**< the progress callback asked to stop */
    TRA_ERROR_UNSUPPORTED = 9, /**< a known format in a version or form that cannot be read */
    TRA_ERROR_NO_DATA = 10     /**< the trace lacks what the analysis needs */
};

/** The `code` column of tra_input_list_diagnostics(). docs/diagnostics.md explains each. */
enum tra_diagnostic_code {
    TRA_DIAGNOSTIC_TRUNCATED = 1,
    TRA_DIAGNOSTIC_DAMAGED = 2,
    TRA_DIAGNOSTIC_BAD_EVENT = 3,
    TRA_DIAGNOSTIC_UNREADABLE_FILE = 4,
    TRA_DIAGNOSTIC_SKIPPED_FILE = 5,
    TRA_DIAGNOSTIC_EMPTY = 6,
    TRA_DIAGNOSTIC_UNCLOSED = 7,
    TRA_DIAGNOSTIC_ORPHAN_END = 8,
    TRA_DIAGNOSTIC_MISMATCHED = 9,
    TRA_DIAGNOSTIC_OVERLAP = 10,
    TRA_DIAGNOSTIC_AMBIGUOUS = 11,
    TRA_DIAGNOSTIC_ASSUMED = 12,
    TRA_DIAGNOSTIC_NEWER_VERSION = 13,
    TRA_DIAGNOSTIC_MAYBE_CUT = 14,
    TRA_DIAGNOSTIC_RUNS = 15,
    TRA_DIAGNOSTIC_MISSING_METRIC = 16,
    TRA_DIAGNOSTIC_DEVICE_MAP = 17,
    TRA_DIAGNOSTIC_APPROXIMATE = 18,
    TRA_DIAGNOSTIC_UNAVAILABLE = 19,
    TRA_DIAGNOSTIC_NO_MATCH = 20,
    TRA_DIAGNOSTIC_OVERFLOW = 21,
    TRA_DIAGNOSTIC_OUTPUT_ADJUSTED = 22,
    TRA_DIAGNOSTIC_OUTPUT_REDUCED = 23,
    TRA_DIAGNOSTIC_MENDED = 24,                /**< Since 1.1 */
    TRA_DIAGNOSTIC_OWN_TIMELINE = 25,          /**< Since 1.1 */
    TRA_DIAGNOSTIC_NO_TIME = 26,               /**< Since 1.1 */
    TRA_DIAGNOSTIC_NO_ARGUMENT = 27,           /**< Since 1.1 */
    TRA_DIAGNOSTIC_NOT_A_NUMBER = 28,          /**< Since 1.1 */
    TRA_DIAGNOSTIC_NO_RANK = 29,               /**< Since 1.1 */
    TRA_DIAGNOSTIC_UNALIGNED_BINS = 30,        /**< Since 1.1 */
    TRA_DIAGNOSTIC_UNMATCHED = 31,             /**< Since 1.1 */
    TRA_DIAGNOSTIC_REPEATED_LINK = 32,         /**< Since 1.1 */
    TRA_DIAGNOSTIC_GPUS_BY_RANK = 33,          /**< Since 1.1 */
    TRA_DIAGNOSTIC_RENAMED_TRACK = 34,         /**< Since 1.1 */
    TRA_DIAGNOSTIC_ROUNDED_COUNTER = 35,       /**< Since 1.1 */
    TRA_DIAGNOSTIC_AGENT_NUMBERS = 36,         /**< Since 1.1 */
    TRA_DIAGNOSTIC_COUNTERS_ONLY = 37,         /**< Since 1.1 */
    TRA_DIAGNOSTIC_MIXED_RANKS = 38,           /**< Since 1.1 */
    TRA_DIAGNOSTIC_CLOCK_VIOLATION = 39,       /**< Since 1.1 */
    TRA_DIAGNOSTIC_RANKS_SHIFTED = 40,         /**< Since 1.1 */
    TRA_DIAGNOSTIC_UNMATCHED_MESSAGE = 41,     /**< Since 1.1 */
    TRA_DIAGNOSTIC_INCOMPLETE_COLLECTIVE = 42, /**< Since 1.1 */
    TRA_DIAGNOSTIC_MISSING_RANK = 43,          /**< Since 1.1 */
    TRA_DIAGNOSTIC_NO_MPI = 44,                /**< Since 1.1 */
    TRA_DIAGNOSTIC_UNUSED_RECORDS = 45,        /**< Since 1.1 */
    TRA_DIAGNOSTIC_RECORDING_OFF = 46,         /**< Since 1.1 */
    TRA_DIAGNOSTIC_DAMAGED_GRAPH = 47,         /**< Since 1.1 */
    TRA_DIAGNOSTIC_GRAPH_CYCLE = 48,           /**< Since 1.1 */
    TRA_DIAGNOSTIC_FOREIGN_LOG = 49,           /**< Since 1.1 */
    TRA_DIAGNOSTIC_LEFT_OVER_TRACE = 50,       /**< Since 1.1 */
    TRA_DIAGNOSTIC_UNTIMED_COMMAND = 51,       /**< Since 1.1 */
    TRA_DIAGNOSTIC_UNREAD_FILE = 52,           /**< Since 1.1 */
    TRA_DIAGNOSTIC_SOURCE_MISSING = 53,        /**< Since 1.1 */
    TRA_DIAGNOSTIC_RELATIVE_PATHS = 54,        /**< Since 1.1 */
    TRA_DIAGNOSTIC_PATHS_DIFFER = 55,          /**< Since 1.1 */
    TRA_DIAGNOSTIC_UNSTEADY_COUNTS = 56,       /**< Since 1.1 */
    TRA_DIAGNOSTIC_SAME_RUN = 57,              /**< Since 1.1 */
    TRA_DIAGNOSTIC_DOUBTFUL_COLLECTIVE = 58    /**< Since 1.1 */
};

/** A tra_error_code; TRA_OK for NULL. */
TRA_API int32_t tra_error_code(const tra_error *error);

/** One line for people, starting with the path and position where known. Lives with `error`. */
TRA_API const char *tra_error_message(const tra_error *error);

/** The file concerned, or NULL. Lives with `error`. */
TRA_API const char *tra_error_path(const tra_error *error);

/** The byte offset of the fault (after decompression), or TRA_NULL_INT. */
TRA_API int64_t tra_error_offset(const tra_error *error);

/** The line of the fault, from 1, or TRA_NULL_INT. */
TRA_API int64_t tra_error_line(const tra_error *error);

/** The system's errno behind the failure, or 0. */
TRA_API int32_t tra_error_errno(const tra_error *error);

TRA_API void tra_error_free(tra_error *error);

TRA_END_DECLS

#endif
