#include "read/detect.h"

#include "base/paths.h"
#include "base/text.h"
#include "formats/chrome/chrome.h"
#include "formats/cycles/calyx.h"
#include "formats/ninja/ninja.h"
#include "formats/otf2/otf2.h"
#include "formats/perfetto/perfetto.h"
#include "formats/protobuf/container.h"
#include "formats/rocpd/rocpd.h"
#include "formats/rocprof/rocprof.h"
#include "formats/sqlite/container.h"
#include "table/table.h"

#include <traceanalysis/input.h>

/* Tried in order, so those with a firm signature come first. A container is tried where its first
 * dialect stands. */
static const tra_format *const formats[] = {
    &tra_otf2_format,
    /* SQLite */
    &tra_rocpd_format,
#ifdef TRA_HAVE_SQLITE
    &tra_rocprof_compute_format,
    &tra_first_rocprof_format,
    &tra_nsight_format,
#endif
    /* Protobuf. A message of 91 or 123 bytes starts as JSON does: a newline, then a bracket. */
    &tra_xspace_format,
    &tra_perfetto_format,
    /* Text. The log above a Calyx dump may start with a bracket, as JSON does. */
    &tra_ninja_format,
    &tra_calyx_format,
    /* JSON. Chrome's takes every file, since its events may lie beyond any other member. */
    &tra_rocprof_json_format,
    &tra_chrome_format,
    /* CSV, which much other text resembles. */
    &tra_rocprof_csv_format,
    &tra_rocprof_totals_format,
    &tra_rocprof_other_csv_format,
    &tra_first_rocprof_csv_format,
};

tra_error *tra_formats_list(tra_table **table)
{
    typedef struct row {
        const char *name;
        int64_t enabled;
        const char *description;
    } row;
    static const tra_column_spec columns[] = {TRA_COLUMN(row, name, TRA_AS_TEXT),
                                              TRA_COLUMN(row, enabled, TRA_AS_NUMBER),
                                              TRA_COLUMN(row, description, TRA_AS_TEXT)};
    TRA_REQUIRE_OUTPUT(table);
    tra_table *made = TRA_TABLE_OF(columns);
    for (size_t i = 0; made && i < TRA_COUNT(formats); i++)
        if (!formats[i]->refusal)
            tra_table_put_row(made,
                              &(row){formats[i]->name, !formats[i]->absence, formats[i]->title});
    return tra_table_deliver(made, NULL, table);
}

static bool is_utf16(tra_text head)
{
    if (tra_text_starts_with(head, TRA_TEXT("\xFF\xFE")) ||
        tra_text_starts_with(head, TRA_TEXT("\xFE\xFF")))
        return true;
    if (head.size < 4)
        return false;
    size_t low = head.data[0] == '\0', high = !low;
    return (head.data[low] == '{' || head.data[low] == '[') && head.data[low + 2] &&
           !head.data[high] && !head.data[high + 2];
}

static bool is_tar(tra_text head)
{
    enum {
        MAGIC_AT = 257
    };
    return head.size > MAGIC_AT &&
           tra_text_starts_with(tra_text_after(head, MAGIC_AT), TRA_TEXT("ustar"));
}

static bool is_other_archive(tra_text head)
{
    static const char *const magics[] = {"\x28\xB5\x2F\xFD", "\xFD\x37zXZ", "BZh", "PK\x03\x04",
                                         "\x1F\x8B"};
    for (size_t i = 0; i < TRA_COUNT(magics); i++)
        if (tra_text_starts_with(head, tra_text_of(magics[i])))
            return true;
    return is_tar(head);
}

/* NULL if it is nothing that is known. */
static const char *describe_unreadable(tra_text head)
{
    if (head.size == 0)
        return "the file is empty";
    if (is_utf16(head))
        return "this is UTF-16 text; convert it first: iconv -f UTF-16 -t UTF-8";
    if (is_other_archive(head))
        return "this is an archive, or compressed other than by one gzip; unpack it first";
    return NULL;
}

static tra_error *refuse_unknown(const tra_file *file, tra_text head)
{
    const char *cause = describe_unreadable(head);
    if (cause)
        return tra_error_new(TRA_ERROR_FORMAT, tra_in_file(file->name), "%s", cause);
    tra_buffer list = {0};
    const char *last = NULL;
    for (size_t i = 0; i < TRA_COUNT(formats); i++) {
        if (formats[i]->refusal || formats[i]->absence)
            continue;
        if (last)
            tra_buffer_add_item(&list, last);
        last = formats[i]->title ? formats[i]->title : formats[i]->name;
    }
    const char *others = tra_buffer_string(&list);
    tra_error *error = list.failed ? tra_error_memory()
                                   : tra_error_new(TRA_ERROR_FORMAT, tra_in_file(file->name),
                                                   "not a trace; give %s or %s", others, last);
    tra_buffer_free(&list);
    return error;
}

bool tra_is_named_like_trace(tra_text path)
{
    static const char *const endings[] = {".json", ".ninja_log", ".otf2",
                                          ".rpd",  ".db",        ".pftrace"};
    path = tra_text_without_suffix(path, TRA_TEXT(".gz"));
    for (size_t i = 0; i < TRA_COUNT(endings); i++)
        if (tra_text_ends_with(path, tra_text_of(endings[i])))
            return true;
    return false;
}

static bool has_sign(const tra_format *format, tra_text head)
{
    for (const char *const *sign = format->signs; sign && *sign; sign++)
        if (tra_text_contains(head, tra_text_of(*sign)))
            return true;
    return false;
}

/* Whether the ASCII among these bytes would pass for the start of a trace. */
static bool has_trace_text(tra_text head)
{
    char bytes[TRA_HEAD_BYTES];
    tra_text ascii = {bytes, 0};
    for (size_t i = 0; i < head.size; i++)
        if (head.data[i] && (unsigned char)head.data[i] < 0x80)
            bytes[ascii.size++] = head.data[i];
    for (size_t i = 0; ascii.size && i < TRA_COUNT(formats); i++)
        if (formats[i]->container ? has_sign(formats[i], ascii) : formats[i]->recognize(ascii))
            return true;
    return false;
}

/* An archive is known only by its name: run.json.zst, traces.tar.xz or run.zst, but not
 * zlib-1.3.tar.xz or docs.zip. */
static bool may_hold_trace(tra_text path, tra_text head)
{
    tra_text name = tra_path_base(path), inner = tra_path_stem(name);
    bool is_zip = tra_text_starts_with(head, TRA_TEXT("PK"));
    return tra_is_named_like_trace(name) || tra_is_named_like_trace(inner) ||
           tra_text_contains_any_case(name, TRA_TEXT("trace")) ||
           (!is_zip && !is_tar(head) && !tra_text_contains(inner, TRA_TEXT(".")));
}

/* For a file that no format takes. */
static bool resembles_trace(tra_text path, tra_text head)
{
    if (is_utf16(head))
        return has_trace_text(head);
    if (is_other_archive(head))
        return may_hold_trace(path, head);
    /* A crash leaves a file empty or zeroed, and a log may stand above a trace. */
    return tra_is_named_like_trace(path) &&
           (head.size == 0 || !head.data[0] || has_trace_text(head));
}

static tra_error *choose_format(tra_file *file, const tra_format *format, tra_text head)
{
    file->resembles_trace = !format->signs || has_sign(format, head);
    if (format->refusal)
        return tra_error_new(TRA_ERROR_FORMAT, tra_in_file(file->name), "%s", format->refusal);
    file->absence = format->absence;
    if (format->absence)
        return tra_error_new(TRA_ERROR_UNSUPPORTED, tra_in_file(file->name), "%s", format->absence);
    if (format->check_export && file->source->type == TRA_SOURCE_PATH)
        TRA_TRY(format->check_export(file, head));
    file->format = format;
    return NULL;
}

static const tra_format *find_dialect(const tra_container *container, tra_text head,
                                      const tra_pool *names)
{
    for (size_t i = 0; i < TRA_COUNT(formats); i++) {
        const tra_format *format = formats[i];
        if (format->container == container && (!format->recognize || format->recognize(head)) &&
            (!format->recognize_names || format->recognize_names(names)))
            return format;
    }
    return NULL;
}

/* It may leave the file with no format, and yet not fail. */
static tra_error *detect_dialect(tra_file *file, const tra_container *container, tra_text head)
{
    file->container = container;
    tra_pool names = {0};
    tra_error *error = container->list_names ? container->list_names(file, head, &names) : NULL;
    if (!error && names.failed)
        error = tra_error_memory();
    if (!error) {
        const tra_format *dialect = find_dialect(container, head, &names);
        error = dialect             ? choose_format(file, dialect, head)
                : container->refuse ? container->refuse(file)
                                    : NULL;
    }
    tra_pool_free(&names);
    return error;
}

tra_error *tra_detect_format(tra_file *file)
{
    char bytes[TRA_HEAD_BYTES];
    tra_text head = {bytes, 0};
    TRA_TRY(tra_source_peek(file->source, bytes, sizeof bytes, &head.size, &file->is_gzip));
    head = tra_text_without_bom(head);
    bool may_be_trace = head.size && !is_utf16(head);
    const tra_container *asked = NULL;
    for (size_t i = 0; may_be_trace && i < TRA_COUNT(formats); i++) {
        const tra_container *container = formats[i]->container;
        if (container && container != asked && container->recognize(head)) {
            TRA_TRY(detect_dialect(file, container, head));
            if (file->format)
                return NULL;
            break;
        }
        asked = container;
        if (!container && formats[i]->recognize(head))
            return choose_format(file, formats[i], head);
    }
    file->resembles_trace = resembles_trace(tra_text_of(file->name), head);
    return refuse_unknown(file, head);
}

bool tra_is_companion(const char *path, bool is_folder)
{
    const tra_container *asked = NULL;
    for (size_t i = 0; i < TRA_COUNT(formats); i++) {
        const tra_container *container = formats[i]->container;
        if (formats[i]->is_companion && formats[i]->is_companion(path, is_folder))
            return true;
        if (container && container != asked && container->is_companion &&
            container->is_companion(path, is_folder))
            return true;
        asked = container;
    }
    return false;
}
