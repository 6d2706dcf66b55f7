#include "write/html/html.h"

#include "base/paths.h"
#include "write/html/document.h"
#include "write/html/values.h"

#include <limits.h>

enum {
    MOST_NOTES = 8
};

/* Only files that have rows count. Those of a build's compiles have none of their own, and their
 * likeness would give away more of the log's path than is needed. */
static void collect_tails(tra_pool *tails, const tra_trace *trace, int parts)
{
    tra_pool_clear(tails);
    for (size_t i = 0; i < trace->tracks.count; i++)
        tra_pool_add(tails,
                     tra_path_tail(tra_trace_path(trace, trace->tracks.items[i].file), parts));
    for (size_t i = 0; i < trace->series.count; i++)
        tra_pool_add(tails,
                     tra_path_tail(tra_trace_path(trace, trace->series.items[i].file), parts));
}

/* The fewest last parts of their paths in which the files differ as much as they do in all. */
static int parts_that_tell_apart(tra_page *page)
{
    tra_pool tails = {0};
    collect_tails(&tails, page->trace, INT_MAX);
    uint32_t different = tra_pool_count(&tails);
    int parts = 0;
    while (!tails.failed && (parts == 0 || tra_pool_count(&tails) < different))
        collect_tails(&tails, page->trace, ++parts);
    page->scratch.failed |= tails.failed;
    tra_pool_free(&tails);
    return parts ? parts : 1;
}

static void write_sources(tra_page *page, int path_parts)
{
    const tra_trace *trace = page->trace;
    tra_page_key(page, "title");
    tra_page_text(page, tra_path_title(tra_text_of(tra_job_name(page->job))));
    tra_page_open(page, "files", '[');
    for (uint32_t i = 0; i < trace->files.count; i++)
        tra_page_text(page,
                      tra_path_tail(tra_trace_path(trace, i), path_parts > 2 ? path_parts : 2));
    tra_page_close(page, ']');
}

static bool is_about_output(int32_t code)
{
    return code == TRA_DIAGNOSTIC_OUTPUT_REDUCED || code == TRA_DIAGNOSTIC_OUTPUT_ADJUSTED;
}

/* Whoever is sent the page has not seen the warnings, so it repeats them. */
static void write_notes(tra_page *page, int path_parts)
{
    tra_diagnostics *diagnostics = &page->job->diagnostics;
    tra_diagnostics_settle(diagnostics);
    tra_buffer message = {0};
    size_t warnings = 0;
    tra_page_open(page, "notes", '[');
    for (size_t i = 0; i < diagnostics->entries.count; i++) {
        tra_diagnostic entry = diagnostics->entries.items[i];
        bool is_note = tra_diagnostic_is_note(entry.code);
        if (!is_about_output(entry.code) && (is_note || warnings++ >= MOST_NOTES))
            continue;
        if (entry.path)
            entry.path += tra_path_tail(tra_text_of(entry.path), path_parts).data - entry.path;
        message.size = 0;
        tra_diagnostic_print(&message, &entry);
        tra_page_open(page, NULL, '{');
        tra_page_key(page, "text");
        tra_page_text(page, tra_buffer_text(&message));
        tra_page_int_member(page, "isWarning", !is_note);
        tra_page_close(page, '}');
    }
    tra_page_close(page, ']');
    tra_page_int_member(page, "furtherWarnings", warnings > MOST_NOTES ? warnings - MOST_NOTES : 0);
    page->scratch.failed |= message.failed;
    tra_buffer_free(&message);
}

static void write_strings(tra_page *page)
{
    tra_page_open(page, "strings", '[');
    tra_page_string(page, TRA_TEXT(""));
    for (uint32_t id = 1; id <= tra_pool_count(&page->strings); id++)
        tra_page_string(page, tra_pool_text(&page->strings, id));
    tra_page_close(page, ']');
}

static tra_error *write_document(tra_page *page)
{
    tra_buffer *out = &page->output->buffer;
    tra_buffer_add(out, document_head, sizeof document_head);
    tra_buffer_add_byte(out, '{');
    TRA_TRY(tra_page_write_times(page));
    int path_parts = parts_that_tell_apart(page);
    write_sources(page, path_parts);
    TRA_TRY(tra_page_write_spans(page));
    TRA_TRY(tra_page_write_counters(page));
    TRA_TRY(tra_page_write_totals(page));
    write_notes(page, path_parts);
    write_strings(page);
    tra_page_int_member(page, "opensOnFiles", page->opens_on_files);
    tra_page_close(page, '}');
    tra_buffer_add(out, document_tail, sizeof document_tail);
    bool has_failed = page->strings.failed || page->scratch.failed || page->job->diagnostics.failed;
    return has_failed ? tra_error_memory() : NULL;
}

tra_error *tra_page_write(tra_page *page)
{
    tra_error *error = write_document(page);
    tra_pool_free(&page->strings);
    tra_buffer_free(&page->scratch);
    return error;
}

tra_error *tra_html_write(tra_job *job, const tra_trace *trace, const tra_totals *totals,
                          tra_output *output)
{
    tra_page page = {.job = job,
                     .trace = trace,
                     .totals = totals,
                     .output = output,
                     .extent = tra_trace_extent(trace, NULL)};
    return tra_page_write(&page);
}
