/* libtraceanalysis: reads the traces of builds, HPC runs and GPUs, and tells where the time went.
 * This header includes all the others; api.h states the conventions.
 */
#ifndef TRACEANALYSIS_TRACEANALYSIS_H
#define TRACEANALYSIS_TRACEANALYSIS_H

#include <traceanalysis/analysis.h>
#include <traceanalysis/api.h>
#include <traceanalysis/arrow.h>
#include <traceanalysis/error.h>
#include <traceanalysis/event.h>
#include <traceanalysis/input.h>
#include <traceanalysis/options.h>
#include <traceanalysis/reader.h>
#include <traceanalysis/report.h>
#include <traceanalysis/sampler.h>
#include <traceanalysis/table.h>
#include <traceanalysis/timeline.h>
#include <traceanalysis/trace.h>

#endif
