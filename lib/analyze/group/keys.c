#include "analyze/group/keys.h"

#include "analyze/group/names.h"
#include "base/paths.h"
#include "formats/format.h"
#include "model/arguments.h"

#define ARGUMENT_PREFIX "arg:"

static uint32_t named(const tra_key_query *query, uint32_t name)
{
    return tra_groups_pooled(query->groups, &query->trace->names, name);
}

/* Text that may be a path, or hold one. */
static uint32_t mapped(const tra_key_query *query, const tra_pool *pool, uint32_t id)
{
    if (!id || !query->options || !tra_pool_count(&query->options->path_map))
        return tra_groups_pooled(query->groups, pool, id);
    return tra_groups_text(query->groups, tra_path_map(query->scratch, &query->options->path_map,
                                                       tra_pool_text(pool, id)));
}

static const tra_process *process_in(const tra_key_query *query)
{
    return tra_track_process(query->trace, query->track);
}

static uint32_t name_of(const tra_key_query *query)
{
    return mapped(query, &query->trace->names, query->span->name);
}

static uint32_t short_name_of(const tra_key_query *query)
{
    return tra_groups_text(
        query->groups,
        tra_short_name(query->scratch, tra_trace_name(query->trace, query->span->name)));
}

static uint32_t class_of(const tra_key_query *query)
{
    const tra_span *span = query->span;
    if (!tra_span_is_gpu_work(span))
        return 0;
    return tra_groups_text(query->groups,
                           tra_class_of(query->options, tra_trace_name(query->trace, span->name),
                                        span->kind == TRA_KIND_COPY, query->scratch)
                               .name);
}

static uint32_t operator_of(const tra_key_query *query)
{
    return named(query, query->operators[query->span - query->trace->spans.items]);
}

static uint32_t detail_of(const tra_key_query *query)
{
    return mapped(query, &query->trace->texts, query->span->detail);
}

static uint32_t category_of(const tra_key_query *query)
{
    return named(query, query->span->category);
}

static uint32_t kind_of(const tra_key_query *query)
{
    return tra_groups_text(query->groups, tra_text_of(tra_kind_names()[query->span->kind]));
}

static uint32_t track_of(const tra_key_query *query)
{
    return named(query, query->track->name);
}

static uint32_t process_of(const tra_key_query *query)
{
    return named(query, process_in(query)->name);
}

static uint32_t rank_of(const tra_key_query *query)
{
    return tra_groups_int(query->groups, process_in(query)->rank);
}

static uint32_t host_of(const tra_key_query *query)
{
    return named(query, process_in(query)->host);
}

static uint32_t device_of(const tra_key_query *query)
{
    return tra_groups_int(query->groups, query->track->device);
}

static uint32_t file_of(const tra_key_query *query)
{
    return mapped(query, &query->trace->names, query->trace->files.items[query->track->file].path);
}

static uint32_t argument_of(const tra_key_query *query)
{
    tra_argument argument;
    if (!tra_arguments_find(tra_trace_text(query->trace, query->span->arguments),
                            tra_text_of(tra_key_argument(query->key)), &argument))
        return 0;
    return tra_groups_text(query->groups, tra_argument_as_text(&argument, query->scratch));
}

static const tra_key table[] = {
    {"name", TRA_AS_TEXT, 0, TRA_OF_NAME, name_of},
    {"detail", TRA_AS_TEXT, TRA_WANT_DETAILS, TRA_OF_DETAIL, detail_of},
    {"category", TRA_AS_TEXT, 0, TRA_OF_CATEGORY, category_of},
    {"kind", TRA_AS_TEXT, 0, TRA_OF_KIND, kind_of},
    {"track", TRA_AS_TEXT, 0, TRA_OF_TRACK, track_of},
    {"process", TRA_AS_TEXT, 0, TRA_OF_TRACK, process_of},
    {"rank", TRA_AS_NUMBER, 0, TRA_OF_TRACK, rank_of},
    {"host", TRA_AS_TEXT, 0, TRA_OF_TRACK, host_of},
    {"device", TRA_AS_NUMBER, 0, TRA_OF_TRACK, device_of},
    {"file", TRA_AS_TEXT, 0, TRA_OF_TRACK, file_of},
    {"short_name", TRA_AS_TEXT, 0, TRA_OF_NAME, short_name_of},
    {"class", TRA_AS_TEXT, 0, TRA_OF_WORK, class_of},
    {"operator", TRA_AS_TEXT, TRA_WANT_LINKS, TRA_OF_SPAN, operator_of},
    {ARGUMENT_PREFIX, TRA_AS_TEXT, TRA_WANT_ARGUMENTS, TRA_OF_ARGUMENTS, argument_of},
};

static bool takes_parameter(const tra_key *key)
{
    return tra_text_ends_with(tra_text_of(key->name), TRA_TEXT(":"));
}

static const tra_key *find_key(tra_text name)
{
    for (const tra_key *key = table; key < table + TRA_COUNT(table); key++) {
        tra_text own = tra_text_of(key->name);
        if (name.data && tra_text_starts_with(name, own) &&
            (name.size > own.size) == takes_parameter(key))
            return key;
    }
    return NULL;
}

bool tra_is_key(tra_text name)
{
    return find_key(name) || tra_text_equals(name, TRA_TEXT("stack"));
}

tra_key tra_key_named(const char *name)
{
    tra_key key = *find_key(tra_text_of(name));
    key.name = name;
    return key;
}

const char *tra_key_argument(const tra_key *key)
{
    return key->value == argument_of ? key->name + strlen(ARGUMENT_PREFIX) : NULL;
}

void tra_keys_print(tra_buffer *out, tra_key_test takes)
{
    for (const tra_key *key = table; key < table + TRA_COUNT(table); key++)
        if (!takes || takes(key))
            tra_buffer_format(out, "%s%s, ", key->name, takes_parameter(key) ? "NAME" : "");
    tra_buffer_add_string(out, "stack");
}

static tra_error *refuse(const char *name, tra_key_test takes, const char *others)
{
    tra_buffer list = {0};
    tra_keys_print(&list, takes);
    tra_buffer_add_string(&list, others ? others : "");
    return tra_error_with_choices(tra_text_of(name), &list, "by: '%s' is not one of", name);
}

bool tra_keys_have(const tra_keys *keys, const char *name)
{
    for (size_t i = 0; i < keys->count; i++)
        if (strcmp(keys->items[i].name, name) == 0)
            return true;
    return false;
}

static tra_error *add_key(tra_keys *keys, const char *name)
{
    if (tra_keys_have(keys, name))
        return NULL;
    if (keys->count == TRA_MOST_KEYS)
        return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE, "by: there are over %d keys",
                             TRA_MOST_KEYS);
    keys->items[keys->count++] = tra_key_named(name);
    return NULL;
}

tra_error *tra_keys_resolve(tra_keys *keys, const tra_pool *names, tra_key_test takes,
                            const char *others)
{
    *keys = (tra_keys){0};
    for (uint32_t id = 1; id <= tra_pool_count(names); id++) {
        tra_text name = tra_pool_text(names, id);
        if (tra_text_equals(name, TRA_TEXT("stack"))) {
            keys->is_tree = true;
            name = TRA_TEXT("name");
        }
        const tra_key *key = find_key(name);
        if (!key || (takes && !takes(key)))
            return refuse(name.data, takes, others);
        TRA_TRY(add_key(keys, name.data));
    }
    return keys->count ? NULL : add_key(keys, "name");
}
