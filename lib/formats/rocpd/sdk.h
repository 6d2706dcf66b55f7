/* The SDK family: what rocprofv3 and rocprofiler-systems write. */
#ifndef TRA_FORMATS_ROCPD_SDK_H
#define TRA_FORMATS_ROCPD_SDK_H

#include "formats/rocpd/decoder.h"

/* The indexes, with their columns. */
enum {
    SDK_NODES = ROCPD_METADATA + 1, /* id, host name */
    SDK_PROCESSES,                  /* id, pid, command, node */
    SDK_THREADS,                    /* id, tid, name */
    SDK_AGENTS,                     /* see below */
    SDK_SYMBOLS,                    /* id, display name, symbol, arguments */
    SDK_EVENTS,                     /* see below */
    SDK_ARGUMENTS,                  /* event, name, value */
    SDK_TRACKS,                     /* id, name, process, thread */
    SDK_METRICS,                    /* see below */
    SDK_VALUES,                     /* event, metric, value */
    SDK_TIME_OF_EVENT,              /* event, timestamp, track */
    SDK_TIME_OF_SAMPLE,             /* sample, timestamp, track */
    SDK_VALUES_OF_SAMPLE,           /* sample, metric, value, id */
    SDK_KERNEL_EVENTS,              /* event */
    SDK_COPY_EVENTS,                /* event */
    SDK_WAIT_EVENTS,                /* event */
    SDK_AGENTS_OF_STREAM,           /* stream, agent */
};

enum {
    SDK_AGENT_TYPE = 1,
    SDK_AGENT_NUMBER,
    SDK_AGENT_PRODUCT
};

enum {
    SDK_EVENT_CATEGORY = 1,
    SDK_EVENT_STACK,
    SDK_EVENT_MESSAGE
};

enum {
    SDK_METRIC_NAME = 1,
    SDK_METRIC_UNIT,
    SDK_METRIC_MODE,
    SDK_METRIC_AGENT,
    SDK_METRIC_PROCESS
};

extern const rocpd_family tra_sdk_family;
extern const rocpd_content tra_sdk_threads, tra_sdk_kernels, tra_sdk_copies, tra_sdk_waits,
    tra_sdk_samples;

/* The number of the GPU that this agent is, or TRA_NULL_INT. */
int64_t tra_sdk_gpu_of(rocpd_decoder *decoder, int64_t agent);

/* The trace's process for this id of the database. */
uint32_t tra_sdk_process(rocpd_decoder *decoder, int64_t id);

/* The link that an event shares with others of its call, or 0. */
int64_t tra_sdk_link_of(rocpd_decoder *decoder, int64_t event);

#endif
