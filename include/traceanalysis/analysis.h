/* Analyses. Each applies the filters, leaves its warnings on the input, and returns a table or a
 * report that the caller frees. The manual defines the columns: start at docs/programs.md.
 */
#ifndef TRACEANALYSIS_ANALYSIS_H
#define TRACEANALYSIS_ANALYSIS_H

#include <traceanalysis/input.h>
#include <traceanalysis/report.h>

TRA_BEGIN_DECLS

/** Lists every span, nested, or with the "table" option the samples or the metadata; and since 1.1
 *  the tracks, the edges or the definitions of OTF2 archives. */
TRA_API tra_error *tra_input_list_events(tra_input *input, const tra_options *options,
                                         tra_table **table);

/** Lists the "top" spans by "sort": the longest, the earliest, or those with the
 *  largest value of a numeric argument. Memory follows "top", not the input; depth is null. */
TRA_API tra_error *tra_input_rank_events(tra_input *input, const tra_options *options,
                                         tra_table **table);

/** Gives statistics per group of spans. Options: by, sort, top, percentiles, across, mergeable; and
 *  since 1.1 measure, sum, bins, path-map, gpu-stacks. */
TRA_API tra_error *tra_input_summarize(tra_input *input, const tra_options *options,
                                       tra_table **table);

/** Merges `count` summaries of distinct parts into exactly the summary of them all. Each is the
 *  JSON rendering of a summary made with "mergeable" and the same by, sum, across, measure and
 *  gpu-stacks as `options`, and without top or percentiles. Further options: sort, top, mergeable.
 *  Only ranks can be merged across, and only since 1.1. */
TRA_API tra_error *tra_table_merge_summaries(const char *const *summaries, size_t count,
                                             const tra_options *options, tra_table **table);

/** Compares two inputs group by group. Tables: changes, overview. Options: by, measure, top,
 *  fail-above; and since 1.1 sum, sort, path-map. */
TRA_API tra_error *tra_input_compare(tra_input *before, tra_input *after,
                                     const tra_options *options, tra_report **report);

/** Credits sampled metrics to the kernels that were running. Tables: metrics, kernels. Options:
 *  metric, plots, skew, device-map, weighting, table, sort, top. */
TRA_API tra_error *tra_input_correlate(tra_input *input, const tra_options *options,
                                       tra_report **report);

/** Tells why a build is slow, from Clang's traces and a ninja log; either alone will do. Options:
 *  run, explain, table, sort, top; and since 1.1 by, jobs, touch, project, path-map. The table
 *  "digest" asks only for what the report's text shows, which can take half the time. */
TRA_API tra_error *tra_input_analyze_build(tra_input *input, const tra_options *options,
                                           tra_report **report);

/** Tells how GPUs were used. Tables: devices, gaps, markers, launches, copies, overlaps; and
 *  since 1.1 operators, classes, steps, idle, collectives, ranks, queues, memory. Options: table,
 *  sort, top, class, shapes, step, shared-gpus. Filters choose the kernels and copies, not their
 *  launches or markers. With no GPU work the tables are empty, and a warning says so. See
 *  docs/gpu-report.md. */
TRA_API tra_error *tra_input_analyze_gpu(tra_input *input, const tra_options *options,
                                         tra_report **report);

/** Gives exactly the GPU report of `input` from `count` findings, so that its files can be analysed
 *  on several machines. To get one, call tra_input_analyze_gpu() on some of the files, with the
 *  same options and "findings": that report has one table, findings, of one row. Pass the text of
 *  its column findings, in the order of the files. The texts are not kept, and suit only the
 *  release that made them. Files whose column shares_gpus is 1, as they name a host but no rank,
 *  must be analysed in one call. The events of `input` are not read: it names the report, and takes
 *  the warnings. Since 1.1. */
TRA_API tra_error *tra_input_merge_gpu_findings(tra_input *input, const char *const *findings,
                                                size_t count, const tra_options *options,
                                                tra_report **report);

/** Tells how efficient an MPI or OpenMP run was, and who waited for whom. Tables: overview, pairs,
 *  sizes, messages, collectives, waits, ranks, critical_path, threads. Options: align, table, sort,
 *  top. Filters choose the calls whose waits and messages count. With no MPI the tables are empty,
 *  and a warning says so. See docs/mpi-report.md. Since 1.1. */
TRA_API tra_error *tra_input_analyze_mpi(tra_input *input, const tra_options *options,
                                         tra_report **report);

TRA_END_DECLS

#endif
