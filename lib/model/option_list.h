/* Every option, once. The structure, its defaults, setting and copying, the programs' flags and
 * help, and Python's checks all come from here. This file is included where TRA_OPTION is defined.
 *
 *     TRA_OPTION(type, field, default, name, group, calls, placeholder, help, more...)
 *
 * The types are in options.h, and `more` sets further members of tra_option. To add an option, add
 * its row here, its name to traceanalysis/options.h and its keyword to python/.../_options.py.
 */
/* clang-format off */

/* What an analysis computes */
TRA_OPTION(string, table, NULL, TRA_OPTION_TABLE, TRA_GROUP_ANALYSIS,
           TRA_CALL_EVENTS | TRA_CALL_READER | TRA_CALLS_REPORTING,
           "NAME", "only this table")
TRA_OPTION(strings, columns, {0}, TRA_OPTION_COLUMN, TRA_GROUP_ANALYSIS, TRA_CALL_EVENTS,
           "NAME", "make only these columns")
TRA_OPTION(list, by, {0}, TRA_OPTION_BY, TRA_GROUP_ANALYSIS,
           TRA_CALL_SUMMARY | TRA_CALL_MERGE | TRA_CALL_COMPARE | TRA_CALL_TIMELINE |
           TRA_CALL_BUILD,
           "KEY,...", "what to group by (default: name)",
           TRA_WORDINGS({TRA_CALL_TIMELINE, "KEY,...", "what to add to folded stacks"},
                        {TRA_CALL_BUILD, "KEY", "add up the time by this"}))
TRA_OPTION(string, sort, NULL, TRA_OPTION_SORT, TRA_GROUP_ANALYSIS,
           TRA_CALL_SUMMARY | TRA_CALL_MERGE | TRA_CALL_RANK | TRA_CALLS_REPORTING,
           "COLUMN", "the column to order rows by: numbers falling, text rising",
           TRA_WORDINGS({TRA_CALL_SUMMARY | TRA_CALL_MERGE, "COLUMN",
                         "the column to order by (default: total_ns)"},
                        {TRA_CALL_RANK, "KEY", "rank by duration, start or a numeric argument"},
                        {TRA_CALL_BUILD, "COLUMN", "order names by count, total_ns, self_ns, "
                                                   "outer_ns or units; or --table by any column"}))
TRA_OPTION(boolean, percentiles, false, TRA_OPTION_PERCENTILES, TRA_GROUP_ANALYSIS,
           TRA_CALL_SUMMARY,
           NULL, "add the median, p95 and p99")
TRA_OPTION(choice, across, TRA_ACROSS_NOTHING, TRA_OPTION_ACROSS, TRA_GROUP_ANALYSIS,
           TRA_CALL_SUMMARY | TRA_CALL_MERGE,
           "WHAT", "add the imbalance across each", TRA_CHOICES("", "process", "track", "rank"))
TRA_OPTION(strings, sums, {0}, TRA_OPTION_SUM, TRA_GROUP_ANALYSIS,
           TRA_CALL_SUMMARY | TRA_CALL_MERGE | TRA_CALL_COMPARE,
           "NAME", "add the sum of this numeric argument")
TRA_OPTION(number, bins, 0, TRA_OPTION_BINS, TRA_GROUP_ANALYSIS, TRA_CALL_SUMMARY,
           "N", "a time profile: self time in each of N equal stretches", .most = 100000)
TRA_OPTION(boolean, mergeable, false, TRA_OPTION_MERGEABLE, TRA_GROUP_ANALYSIS,
           TRA_CALL_SUMMARY | TRA_CALL_MERGE,
           NULL, "add the columns that merging summaries needs", .unlisted_in = TRA_CALLS_ALL)
TRA_OPTION(boolean, findings, false, TRA_OPTION_FINDINGS, TRA_GROUP_ANALYSIS, TRA_CALL_GPU,
           NULL, "give findings to be merged, in place of the tables", .unlisted_in = TRA_CALLS_ALL)
TRA_OPTION(choice, measure, TRA_MEASURE_TOTAL, TRA_OPTION_MEASURE, TRA_GROUP_ANALYSIS,
           TRA_CALL_COMPARE | TRA_CALL_SUMMARY | TRA_CALL_MERGE,
           "WHAT", "the time to compare, or the count (default: total)",
           TRA_CHOICES("total", "self", "outer", "count"),
           TRA_WORDINGS({TRA_CALL_SUMMARY | TRA_CALL_MERGE, "TIME", "the time for --across (default: total)",
                         TRA_CHOICES("total", "self", "outer")}))
TRA_OPTION(limit, fail_above, TRA_NO_LIMIT, TRA_OPTION_FAIL_ABOVE, TRA_GROUP_ANALYSIS,
           TRA_CALL_COMPARE,
           "LIMIT", "exit with 3 if the whole or one entry grew by over 5% of the whole, 2s or "
           "500events; given a share and an amount, by over both")
TRA_OPTION(prefixes, path_map, {0}, TRA_OPTION_PATH_MAP, TRA_GROUP_ANALYSIS,
           TRA_CALL_SUMMARY | TRA_CALL_COMPARE | TRA_CALL_BUILD,
           "OLD=NEW", "rewrite the start of paths")
TRA_OPTION(numbers, jobs, {0}, TRA_OPTION_JOBS, TRA_GROUP_ANALYSIS, TRA_CALL_BUILD,
           "N", "the wall time of a build on N jobs", .least = 1)
TRA_OPTION(strings, touch, {0}, TRA_OPTION_TOUCH, TRA_GROUP_ANALYSIS, TRA_CALL_BUILD,
           "FILE", "what changing this file rebuilds; more files may follow the build folder")
TRA_OPTION(strings, project, {0}, TRA_OPTION_PROJECT, TRA_GROUP_ANALYSIS, TRA_CALL_BUILD,
           "DIR", "list only the files beneath this folder")
TRA_OPTION(strings, explain, {0}, TRA_OPTION_EXPLAIN, TRA_GROUP_ANALYSIS, TRA_CALL_BUILD,
           "GLOB", "which units pay for a template, set or header, and through what")
TRA_OPTION(strings, metrics, {0}, TRA_OPTION_METRIC, TRA_GROUP_ANALYSIS, TRA_CALL_CORRELATE,
           "NAME[:MODE]", "a metric, as a gauge, counter or cumulative")
TRA_OPTION(string, plots, NULL, TRA_OPTION_PLOTS, TRA_GROUP_ANALYSIS, TRA_CALL_CORRELATE,
           "JSON", "a file that names the counter, stretch and freq metrics")
TRA_OPTION(duration, skew_ns, 0, TRA_OPTION_SKEW, TRA_GROUP_ANALYSIS, TRA_CALL_CORRELATE,
           "TIME", "add this to every sample's time, such as -40us; bare means ns",
           .least = INT64_MIN)
TRA_OPTION(device_pairs, device_map, {0}, TRA_OPTION_DEVICE_MAP, TRA_GROUP_ANALYSIS,
           TRA_CALL_CORRELATE,
           "GPU=DEVICE", "which sampled device a GPU is")
TRA_OPTION(boolean, shared_gpus, false, TRA_OPTION_SHARED_GPUS, TRA_GROUP_ANALYSIS,
           TRA_CALLS_ON_GPUS,
           NULL, "take ranks with equal GPU numbers on one host to share that GPU")
TRA_OPTION(conditions, classes, {0}, TRA_OPTION_CLASS, TRA_GROUP_ANALYSIS,
           TRA_CALL_GPU | TRA_CALL_SUMMARY | TRA_CALL_COMPARE,
           "NAME=GLOB", "put kernels with a matching name in this class")
TRA_OPTION(boolean, shapes, false, TRA_OPTION_SHAPES, TRA_GROUP_ANALYSIS, TRA_CALL_GPU,
           NULL, "tell operators apart by the shapes and types of their inputs")
TRA_OPTION(strings, steps, {0}, TRA_OPTION_STEP, TRA_GROUP_ANALYSIS, TRA_CALL_GPU,
           "GLOB", "the markers that are steps (default: ProfilerStep#*)")
TRA_OPTION(boolean, scaled, false, TRA_OPTION_SCALED, TRA_GROUP_ANALYSIS,
           TRA_CALL_TIMELINE,
           NULL, "in folded stacks, share each cycle among its stacks, as 1000")
TRA_OPTION(boolean, gpu_stacks, false, TRA_OPTION_GPU_STACKS, TRA_GROUP_ANALYSIS,
           TRA_CALL_SUMMARY | TRA_CALL_MERGE | TRA_CALL_COMPARE | TRA_CALL_TIMELINE,
           NULL, "with --by stack, hang GPU work beneath its launch",
           TRA_WORDINGS({TRA_CALL_TIMELINE, NULL,
                         "in folded stacks, hang GPU work beneath its launch"}))
TRA_OPTION(choice, weighting, TRA_WEIGHT_BY_TIME, TRA_OPTION_WEIGHTING, TRA_GROUP_ANALYSIS,
           TRA_CALL_CORRELATE,
           "HOW", "what weighs a gauge's values (default: time)", TRA_CHOICES("time", "samples"))
TRA_OPTION(boolean, align, false, TRA_OPTION_ALIGN, TRA_GROUP_ANALYSIS,
           TRA_CALL_MPI | TRA_CALL_TIMELINE,
           NULL, "shift each rank's clock, so that no message arrives before it was sent")
TRA_OPTION(choice, timeline, TRA_TIMELINE_BY_EXTENSION, TRA_OPTION_TIMELINE, TRA_GROUP_ANALYSIS,
           TRA_CALL_TIMELINE,
           "FORMAT", "the format, whatever the extension",
           TRA_CHOICES("", "perfetto", "chrome", "html", "folded"))
TRA_OPTION(boolean, include_linking, false, TRA_OPTION_INCLUDE_LINKING, TRA_GROUP_ANALYSIS,
           TRA_CALL_COMPILE_TIMELINE,
           NULL, "show link and archive steps too", .unlisted_in = TRA_CALLS_ALL)

/* Output */
TRA_OPTION(choice, format, TRA_FORMAT_TEXT, TRA_OPTION_FORMAT, TRA_GROUP_OUTPUT, TRA_CALL_WRITE,
           "FORMAT", "how to write tables (default: text)",
           TRA_CHOICES("text", "csv", "json", "markdown", "html"))
TRA_OPTION(number, top, 0, TRA_OPTION_TOP, TRA_GROUP_OUTPUT,
           TRA_CALL_SUMMARY | TRA_CALL_MERGE | TRA_CALL_EVENTS | TRA_CALL_READER | TRA_CALL_RANK |
           TRA_CALLS_REPORTING | TRA_CALL_WRITE,
           "N", "the most rows of a table; 0 for all (the default but for text and Markdown)")
TRA_OPTION(boolean, count_rest, true, TRA_OPTION_COUNT_REST, TRA_GROUP_OUTPUT, TRA_CALL_WRITE,
           "BOOL", "false: a reader that writes text does not count the rows past top",
           .unlisted_in = TRA_CALLS_ALL)
TRA_OPTION(number, width, 0, TRA_OPTION_WIDTH, TRA_GROUP_OUTPUT, TRA_CALL_WRITE,
           "N", "fit text to N columns; 0 shortens nothing", .most = INT32_MAX)

/* Filters */
TRA_OPTION(strings, names, {0}, TRA_OPTION_NAME, TRA_GROUP_FILTERS, TRA_CALLS_READING,
           "GLOB", "keep spans with a matching name")
TRA_OPTION(strings, excluded, {0}, TRA_OPTION_EXCLUDE, TRA_GROUP_FILTERS, TRA_CALLS_READING,
           "GLOB", "leave out spans with a matching name")
TRA_OPTION(boolean, templates, false, TRA_OPTION_TEMPLATES, TRA_GROUP_FILTERS, TRA_CALLS_READING,
           NULL, "keep Clang's template events",
           .unlisted_in = TRA_CALLS_ON_GPUS | TRA_CALL_MPI | TRA_CALL_COMPILE_TIMELINE)
TRA_OPTION(kinds, kinds, 0, TRA_OPTION_KIND, TRA_GROUP_FILTERS, TRA_CALLS_READING,
           "KIND", "region, marker, kernel, copy, command or summary",
           TRA_WORDINGS({TRA_CALLS_ON_GPUS, "KIND", "kernel or copy"},
                        {TRA_CALL_BUILD, "KIND", "region or command"}),
           .unlisted_in = TRA_CALL_MPI | TRA_CALL_COMPILE_TIMELINE)
TRA_OPTION(strings, categories, {0}, TRA_OPTION_CATEGORY, TRA_GROUP_FILTERS, TRA_CALLS_READING,
           "GLOB", "keep spans with a matching category", .unlisted_in = TRA_CALL_COMPILE_TIMELINE)
TRA_OPTION(strings, tracks, {0}, TRA_OPTION_TRACK, TRA_GROUP_FILTERS, TRA_CALLS_READING,
           "GLOB", "keep spans on matching tracks", .unlisted_in = TRA_CALL_COMPILE_TIMELINE)
TRA_OPTION(strings, processes, {0}, TRA_OPTION_PROCESS, TRA_GROUP_FILTERS, TRA_CALLS_READING,
           "GLOB", "keep spans of matching processes", .unlisted_in = TRA_CALL_COMPILE_TIMELINE)
TRA_OPTION(numbers, ranks, {0}, TRA_OPTION_RANK, TRA_GROUP_FILTERS, TRA_CALLS_READING,
           "N,...", "keep spans of these ranks", .unlisted_in = TRA_CALLS_ON_BUILDS)
TRA_OPTION(conditions, where, {0}, TRA_OPTION_WHERE, TRA_GROUP_FILTERS, TRA_CALLS_READING,
           "ARG=GLOB", "keep spans whose argument matches",
           .unlisted_in = TRA_CALL_COMPILE_TIMELINE)
TRA_OPTION(duration, min_duration_ns, 0, TRA_OPTION_MIN_DURATION, TRA_GROUP_FILTERS,
           TRA_CALLS_READING,
           "TIME", "keep spans at least this long, such as 5ms",
           .unlisted_in = TRA_CALL_COMPILE_TIMELINE)
TRA_OPTION(bound, from, {INT64_MIN}, TRA_OPTION_FROM, TRA_GROUP_FILTERS, TRA_CALLS_READING,
           "TIME", "the start of the window: on the file's own clock, or as start+100ms, end-2s or "
                   "25% of each file")
TRA_OPTION(bound, to, {INT64_MAX}, TRA_OPTION_TO, TRA_GROUP_FILTERS, TRA_CALLS_READING,
           "TIME", "the end of the window, in the same forms")
TRA_OPTION(strings, within, {0}, TRA_OPTION_WITHIN, TRA_GROUP_FILTERS, TRA_CALLS_READING,
           "GLOB", "narrow the window to spans of this name")
TRA_OPTION(ordinals, occurrences, {0}, TRA_OPTION_OCCURRENCES, TRA_GROUP_FILTERS, TRA_CALLS_READING,
           "N-M", "take only these spans for --within, counting from 1 on each track: 3-10, 3- or 3")

/* Reading */
TRA_OPTION(strings, files, {0}, TRA_OPTION_FILES, TRA_GROUP_READING, TRA_CALLS_READING,
           "GLOB", "in a folder, read only matching files")
TRA_OPTION(boolean, arguments, true, TRA_OPTION_ARGUMENTS, TRA_GROUP_READING, TRA_CALLS_READING,
           "BOOL", "false leaves out the spans' arguments, for a smaller result",
           .unlisted_in = TRA_CALL_SUMMARY | TRA_CALLS_REPORTING | TRA_CALL_COMPILE_TIMELINE)
TRA_OPTION(boolean, nesting, false, TRA_OPTION_NESTING, TRA_GROUP_READING, TRA_CALL_READER,
           NULL, "hold one part at a time, to give depth and parent", .unlisted_in = TRA_CALLS_ALL)
TRA_OPTION(run, run, TRA_RUN_LAST, TRA_OPTION_RUN, TRA_GROUP_READING, TRA_CALLS_READING,
           "N|last|all", "the run of a ninja log to read (default: last)",
           .unlisted_in = TRA_CALLS_ON_GPUS | TRA_CALL_MPI)
TRA_OPTION(period, clock_period_ns, 1, TRA_OPTION_CLOCK_PERIOD, TRA_GROUP_READING,
           TRA_CALLS_READING,
           "TIME", "the length of a hardware cycle (default: 1ns)", .least = 1,
           .unlisted_in = TRA_CALLS_ON_GPUS | TRA_CALL_MPI | TRA_CALLS_ON_BUILDS)
TRA_OPTION(strings, queue_tracks, {0}, TRA_OPTION_QUEUE_TRACK, TRA_GROUP_READING, TRA_CALLS_READING,
           "GLOB", "pair these OTF2 locations as GPU queues", .unlisted_in = TRA_CALLS_ON_BUILDS)
TRA_OPTION(strings, stack_tracks, {0}, TRA_OPTION_STACK_TRACK, TRA_GROUP_READING, TRA_CALLS_READING,
           "GLOB", "pair these OTF2 locations as call stacks", .unlisted_in = TRA_CALLS_ON_BUILDS)
TRA_OPTION(boolean, otf2_error_hook, true, TRA_OPTION_OTF2_ERROR_HOOK, TRA_GROUP_READING,
           TRA_CALLS_READING,
           "BOOL", "false keeps the host's own libotf2 error callback",
           .unlisted_in = TRA_CALLS_ALL)
TRA_OPTION(boolean, otf2_ids, false, TRA_OPTION_OTF2_IDS, TRA_GROUP_READING, TRA_CALLS_READING,
           NULL, "give an OTF2 span's location, region and attributes by id",
           .unlisted_in = TRA_CALLS_ALL)
TRA_OPTION(number, max_depth, 1024, TRA_OPTION_MAX_DEPTH, TRA_GROUP_READING, TRA_CALLS_READING,
           "N", "the deepest JSON nesting accepted (default: 1024)", .least = 4, .most = INT32_MAX,
           .unlisted_in = TRA_CALL_COMPILE_TIMELINE)
TRA_OPTION(number, max_string, INT64_C(64) << 20, TRA_OPTION_MAX_STRING, TRA_GROUP_READING,
           TRA_CALLS_READING,
           "BYTES", "the longest string accepted (default: 64 MiB)", .least = 1, .most = INT32_MAX)
TRA_OPTION(choice, scanner, TRA_SCANNER_AUTO, TRA_OPTION_SCANNER, TRA_GROUP_READING,
           TRA_CALLS_READING,
           "MODE", "the JSON scanner", TRA_CHOICES("auto", "portable", "off"),
           .unlisted_in = TRA_CALL_COMPILE_TIMELINE)
TRA_OPTION(number, threads, 1, TRA_OPTION_THREADS, TRA_GROUP_READING, TRA_CALLS_READING,
           "N", "threads to use; 0 means one per core, as the programs do", .most = 1024)
TRA_OPTION(boolean, strict, false, TRA_OPTION_STRICT, TRA_GROUP_READING, TRA_CALLS_READING,
           NULL, "fail, rather than warn, on damaged input")

/* clang-format on */
