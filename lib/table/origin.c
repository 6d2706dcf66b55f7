#include "table/origin.h"

#include "base/escape.h"
#include "base/paths.h"

enum {
    MOST_WARNINGS = 8,
    PATH_PARTS = 2
};

static void add_warning(tra_origin *origin, tra_diagnostic entry)
{
    if (entry.path)
        entry.path += tra_path_tail(tra_text_of(entry.path), PATH_PARTS).data - entry.path;
    tra_buffer message = {0};
    tra_diagnostic_print(&message, &entry);
    tra_escape_terminal(&origin->warnings, tra_buffer_text(&message));
    tra_buffer_add_byte(&origin->warnings, '\n');
    origin->warnings.failed |= message.failed;
    origin->warning_count++;
    tra_buffer_free(&message);
}

bool tra_origin_add(tra_origin *origin, const char *words, const char *path,
                    const tra_diagnostics *diagnostics)
{
    if (path) {
        tra_buffer_add_string(&origin->source, origin->source.size ? words : "");
        tra_escape_terminal(&origin->source, tra_path_title(tra_text_of(path)));
    }
    for (size_t i = 0; i < diagnostics->entries.count; i++) {
        if (tra_diagnostic_is_note(diagnostics->entries.items[i].code))
            continue;
        if (origin->warning_count < MOST_WARNINGS)
            add_warning(origin, diagnostics->entries.items[i]);
        else
            origin->further_warnings++;
    }
    return !origin->source.failed && !origin->warnings.failed;
}

bool tra_origin_add_file(tra_origin *origin, const tra_source *source)
{
    return !source || !source->identity.inode || TRA_PUSH(&origin->files, source->identity);
}

bool tra_origin_add_files(tra_origin *origin, const tra_origin *from)
{
    for (size_t i = 0; i < from->files.count; i++)
        if (!TRA_PUSH(&origin->files, from->files.items[i]))
            return false;
    return true;
}

tra_error *tra_origin_check_output(const tra_origin *origin, const char *path)
{
    tra_file_status output = tra_path_status(path);
    for (size_t i = 0; output.is_regular && i < origin->files.count; i++)
        if (tra_is_same_file(origin->files.items[i], output.identity))
            return tra_error_new(TRA_ERROR_ARGUMENT, tra_in_file(path),
                                 "the output is also an input; write it somewhere else");
    return NULL;
}

bool tra_origin_copy(tra_origin *copy, const tra_origin *from)
{
    tra_buffer_add_text(&copy->source, tra_buffer_text(&from->source));
    tra_buffer_add_text(&copy->warnings, tra_buffer_text(&from->warnings));
    copy->warning_count = from->warning_count;
    copy->further_warnings = from->further_warnings;
    return tra_origin_add_files(copy, from) && !copy->source.failed && !copy->warnings.failed;
}

void tra_origin_release(tra_origin *origin)
{
    tra_buffer_free(&origin->source);
    tra_buffer_free(&origin->warnings);
    free(origin->files.items);
}
