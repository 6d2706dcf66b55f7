#include "model/options.h"

#include "base/number.h"
#include "model/trace.h"

enum {
    MOST_THREADS = 1024
};

static const tra_options defaults = {
    .threads = 1,
    .max_depth = 1024,
    .max_string = INT64_C(64) << 20,
    .clock_period_ns = 1,
    .from_ns = INT64_MIN,
    .to_ns = INT64_MAX,
    .arguments = true,
    .otf2_error_hook = true,
    .fail_above = -1,
    .by = {.items = {TRA_BY_NAME}, .count = 1},
};

static const char *const key_names[] = {
    "name", "detail",   "category",     "kind",     "track",        "process", "file",   "stack",
    "unit", "template", "template_set", "function", "function_set", "pass",    "header", NULL};

typedef struct setting setting;

/* Stores `value` in `field`, or fails and leaves it as it was. */
typedef tra_error *setter(const setting *self, void *field, const char *value);

struct setting {
    const char *name;
    setter *set;
    size_t offset;
    int64_t least, most;
    const char *const *choices; /* ends with NULL; "" holds the place of a default with no name */
};

static tra_error *refuse(const char *name, const char *value, const char *expected)
{
    return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE, "%s: '%s' is not %s", name, value,
                         expected);
}

static tra_error *choose(const char *name, const char *const *choices, tra_text value, int *index)
{
    for (*index = 0; choices[*index]; ++*index)
        if (value.size && tra_text_equals(value, tra_text_of(choices[*index])))
            return NULL;
    tra_buffer list = {0};
    for (; *choices; choices++)
        tra_buffer_format(&list, "%s%s", list.size ? ", " : "", *choices);
    tra_error *error = tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE, "%s: '%.*s' is not one of %s",
                                     name, (int)value.size, value.data, tra_buffer_string(&list));
    tra_buffer_free(&list);
    return error;
}

/* Takes the next comma-separated item off `list`; false when there is none left. */
static bool next_item(const char **list, tra_text *item)
{
    if (!*list)
        return false;
    *list += strspn(*list, " ");
    *item = (tra_text){*list, strcspn(*list, ",")};
    *list = item->data[item->size] ? item->data + item->size + 1 : NULL;
    return true;
}

static tra_error *store_in_range(const setting *self, void *field, const char *value,
                                 int64_t number)
{
    if (number < self->least || number > self->most)
        return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE, "%s: '%s' is %s %lld", self->name,
                             value, number < self->least ? "below" : "above",
                             (long long)(number < self->least ? self->least : self->most));
    *(int64_t *)field = number;
    return NULL;
}

static tra_error *set_number(const setting *self, void *field, const char *value)
{
    int64_t number;
    if (!tra_parse_int(tra_text_of(value), &number))
        return refuse(self->name, value, "a whole number");
    return store_in_range(self, field, value, number);
}

static tra_error *set_duration(const setting *self, void *field, const char *value)
{
    int64_t number;
    if (!tra_parse_duration(tra_text_of(value), &number))
        return refuse(self->name, value, "a time such as 5ms (units: ns, us, ms, s, min, h)");
    return store_in_range(self, field, value, number);
}

/* Rounding a period would scale every time by its error. */
static tra_error *set_period(const setting *self, void *field, const char *value)
{
    int64_t picoseconds;
    if (tra_parse_picoseconds(tra_text_of(value), &picoseconds) && picoseconds % 1000)
        return refuse(
            self->name, value,
            "a whole number of nanoseconds; give a thousand times as much, and read us as ns");
    return set_duration(self, field, value);
}

static tra_error *set_bool(const setting *self, void *field, const char *value)
{
    int index;
    TRA_TRY(choose(self->name, (const char *[]){"false", "true", "0", "1", NULL},
                   tra_text_of(value), &index));
    *(bool *)field = index % 2;
    return NULL;
}

static tra_error *set_choice(const setting *self, void *field, const char *value)
{
    int index;
    TRA_TRY(choose(self->name, self->choices, tra_text_of(value), &index));
    *(int *)field = index;
    return NULL;
}

static tra_error *set_string(const setting *self, void *field, const char *value)
{
    (void)self;
    char *copy = strdup(value);
    if (!copy)
        return tra_error_memory();
    free(*(char **)field);
    *(char **)field = copy;
    return NULL;
}

static tra_error *add_string(const setting *self, void *field, const char *value)
{
    (void)self;
    return tra_pool_add(field, tra_text_of(value)) ? NULL : tra_error_memory();
}

static tra_error *add_kinds(const setting *self, void *field, const char *value)
{
    uint32_t kinds = 0;
    for (tra_text item; next_item(&value, &item);) {
        int kind;
        TRA_TRY(choose(self->name, tra_kind_names(), item, &kind));
        kinds |= TRA_KIND_BIT(kind);
    }
    *(uint32_t *)field |= kinds;
    return NULL;
}

static tra_error *set_keys(const setting *self, void *field, const char *value)
{
    tra_keys keys = {0};
    uint32_t seen = 0;
    for (tra_text item; next_item(&value, &item);) {
        int key;
        TRA_TRY(choose(self->name, key_names, item, &key));
        if (!(seen & 1U << key))
            keys.items[keys.count++] = (tra_key)key;
        seen |= 1U << key;
    }
    *(tra_keys *)field = keys;
    return NULL;
}

static tra_error *set_run(const setting *self, void *field, const char *value)
{
    int64_t run = strcmp(value, "all") == 0 ? TRA_RUN_ALL : TRA_RUN_LAST;
    if (run == TRA_RUN_LAST && strcmp(value, "last") != 0 &&
        (!tra_parse_int(tra_text_of(value), &run) || run < 1))
        return refuse(self->name, value, "a number from 1, last or all");
    *(int64_t *)field = run;
    return NULL;
}

static tra_error *set_percentage(const setting *self, void *field, const char *value)
{
    tra_text text = tra_text_of(value);
    text.size -= tra_text_ends_with(text, TRA_TEXT("%"));
    double percent;
    if (!tra_parse_real(text, &percent) || percent < 0)
        return refuse(self->name, value, "a percentage such as 5%");
    *(double *)field = percent / 100;
    return NULL;
}

static tra_error *add_device_pair(tra_options *options, tra_text item, const char *value)
{
    const char *equals = memchr(item.data, '=', item.size);
    size_t left = equals ? (size_t)(equals - item.data) : 0;
    tra_device_pair pair;
    if (!equals || !tra_parse_int((tra_text){item.data, left}, &pair.gpu) ||
        !tra_parse_int((tra_text){equals + 1, item.size - left - 1}, &pair.device))
        return refuse(TRA_OPTION_DEVICE_MAP, value, "a list of GPU=DEVICE, such as 2=0,3=1");
    for (size_t i = 0; i < options->device_map.count; i++)
        if (options->device_map.items[i].gpu == pair.gpu)
            return refuse(TRA_OPTION_DEVICE_MAP, value, "usable: it maps one GPU twice");
    return TRA_PUSH(&options->device_map, pair) ? NULL : tra_error_memory();
}

static tra_error *add_device_pairs(const setting *self, void *field, const char *value)
{
    tra_options *options = (tra_options *)((char *)field - self->offset);
    size_t count = options->device_map.count;
    tra_error *error = NULL;
    tra_text item;
    for (const char *rest = value; !error && next_item(&rest, &item);)
        error = add_device_pair(options, item, value);
    if (error)
        options->device_map.count = count;
    return error;
}

#define AT(field) .offset = offsetof(tra_options, field)
#define CHOICES(...)                                                                               \
    .choices = (const char *const[])                                                               \
    {                                                                                              \
        __VA_ARGS__, NULL                                                                          \
    }

static const setting settings[] = {
    {TRA_OPTION_THREADS, set_number, AT(threads), 0, MOST_THREADS, NULL},
    {TRA_OPTION_STRICT, set_bool, AT(strict)},
    {TRA_OPTION_FILES, add_string, AT(files)},
    {TRA_OPTION_NESTING, set_bool, AT(nesting)},
    {TRA_OPTION_ARGUMENTS, set_bool, AT(arguments)},
    {TRA_OPTION_MAX_DEPTH, set_number, AT(max_depth), 4, INT32_MAX, NULL},
    {TRA_OPTION_MAX_STRING, set_number, AT(max_string), 1, INT32_MAX, NULL},
    {TRA_OPTION_SCANNER, set_choice, AT(scanner), CHOICES("auto", "portable", "off")},
    {TRA_OPTION_RUN, set_run, AT(run)},
    {TRA_OPTION_CLOCK_PERIOD, set_period, AT(clock_period_ns), 1, INT64_MAX, NULL},
    {TRA_OPTION_QUEUE_TRACK, add_string, AT(queue_tracks)},
    {TRA_OPTION_STACK_TRACK, add_string, AT(stack_tracks)},
    {TRA_OPTION_OTF2_ERROR_HOOK, set_bool, AT(otf2_error_hook)},
    {TRA_OPTION_NAME, add_string, AT(names)},
    {TRA_OPTION_TEMPLATES, set_bool, AT(templates)},
    {TRA_OPTION_KIND, add_kinds, AT(kinds)},
    {TRA_OPTION_CATEGORY, add_string, AT(categories)},
    {TRA_OPTION_TRACK, add_string, AT(tracks)},
    {TRA_OPTION_MIN_DURATION, set_duration, AT(min_duration_ns), 0, INT64_MAX, NULL},
    {TRA_OPTION_FROM, set_duration, AT(from_ns), INT64_MIN, INT64_MAX, NULL},
    {TRA_OPTION_TO, set_duration, AT(to_ns), INT64_MIN, INT64_MAX, NULL},
    {TRA_OPTION_WITHIN, add_string, AT(within)},
    {TRA_OPTION_TABLE, set_string, AT(table)},
    {TRA_OPTION_COLUMN, add_string, AT(columns)},
    {TRA_OPTION_TOP, set_number, AT(top), 0, INT64_MAX, NULL},
    {TRA_OPTION_SORT, set_string, AT(sort)},
    {TRA_OPTION_BY, set_keys, AT(by)},
    {TRA_OPTION_PERCENTILES, set_bool, AT(percentiles)},
    {TRA_OPTION_ACROSS, set_choice, AT(across), CHOICES("", "process", "track")},
    {TRA_OPTION_MERGEABLE, set_bool, AT(mergeable)},
    {TRA_OPTION_MEASURE, set_choice, AT(measure), CHOICES("total", "self", "outer")},
    {TRA_OPTION_FAIL_ABOVE, set_percentage, AT(fail_above)},
    {TRA_OPTION_EXPLAIN, add_string, AT(explain)},
    {TRA_OPTION_METRIC, add_string, AT(metrics)},
    {TRA_OPTION_PLOTS, set_string, AT(plots)},
    {TRA_OPTION_SKEW, set_duration, AT(skew_ns), INT64_MIN, INT64_MAX, NULL},
    {TRA_OPTION_DEVICE_MAP, add_device_pairs, AT(device_map)},
    {TRA_OPTION_WEIGHTING, set_choice, AT(weighting), CHOICES("time", "samples")},
    {TRA_OPTION_FORMAT, set_choice, AT(format), CHOICES("text", "csv", "json")},
    {TRA_OPTION_WIDTH, set_number, AT(width), 0, INT32_MAX, NULL},
    {TRA_OPTION_TIMELINE, set_choice, AT(timeline),
     CHOICES("", "perfetto", "chrome", "html", "folded")},
    {TRA_OPTION_INCLUDE_LINKING, set_bool, AT(include_linking)},
};

tra_error *tra_options_new(tra_options **options)
{
    TRA_REQUIRE_OUTPUT(options);
    *options = malloc(sizeof **options);
    if (!*options)
        return tra_error_memory();
    **options = defaults;
    return NULL;
}

tra_error *tra_options_set(tra_options *options, const char *name, const char *value)
{
    TRA_REQUIRE(options);
    TRA_REQUIRE(name);
    TRA_REQUIRE(value);
    for (const setting *each = settings; each < settings + TRA_COUNT(settings); each++)
        if (strcmp(each->name, name) == 0)
            return each->set(each, (char *)options + each->offset, value);
    return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE, "there is no option called '%s'", name);
}

tra_error *tra_options_set_int(tra_options *options, const char *name, int64_t value)
{
    tra_buffer text = {0};
    tra_print_int(&text, value);
    const char *digits = tra_buffer_string(&text);
    tra_error *error = text.failed ? tra_error_memory() : tra_options_set(options, name, digits);
    tra_buffer_free(&text);
    return error;
}

tra_error *tra_options_set_progress(tra_options *options, tra_progress_fn callback, void *context)
{
    TRA_REQUIRE(options);
    options->progress = callback;
    options->progress_context = context;
    return NULL;
}

const tra_options *tra_options_or_defaults(const tra_options *options)
{
    return options ? options : &defaults;
}

static bool copy_pool(tra_pool *copy, const tra_pool *from)
{
    *copy = (tra_pool){0};
    for (uint32_t id = 1; id <= tra_pool_count(from); id++)
        tra_pool_import(copy, from, id);
    return !copy->failed;
}

static bool copy_string(char **copy, const char *from)
{
    *copy = from ? strdup(from) : NULL;
    return *copy || !from;
}

tra_error *tra_options_copy(tra_options *copy, const tra_options *from)
{
    from = tra_options_or_defaults(from);
    *copy = *from;
    bool ok = true;
    for (const setting *each = settings; each < settings + TRA_COUNT(settings); each++) {
        void *field = (char *)copy + each->offset;
        const void *original = (const char *)from + each->offset;
        if (each->set == add_string)
            ok &= copy_pool(field, original);
        else if (each->set == set_string)
            ok &= copy_string(field, *(char *const *)original);
    }
    memset(&copy->device_map, 0, sizeof copy->device_map);
    for (size_t i = 0; ok && i < from->device_map.count; i++)
        ok = TRA_PUSH(&copy->device_map, from->device_map.items[i]);
    return ok ? NULL : tra_error_memory();
}

void tra_options_release(tra_options *options)
{
    for (const setting *each = settings; each < settings + TRA_COUNT(settings); each++) {
        void *field = (char *)options + each->offset;
        if (each->set == add_string)
            tra_pool_free(field);
        else if (each->set == set_string)
            free(*(char **)field);
    }
    free(options->device_map.items);
    *options = defaults;
}

void tra_options_free(tra_options *options)
{
    if (options)
        tra_options_release(options);
    free(options);
}

bool tra_options_have_filters(const tra_options *options)
{
    return options->kinds || options->templates || options->min_duration_ns ||
           options->from_ns != INT64_MIN || options->to_ns != INT64_MAX ||
           tra_pool_count(&options->names) || tra_pool_count(&options->categories) ||
           tra_pool_count(&options->tracks) || tra_pool_count(&options->within);
}

void tra_options_clear_filters(tra_options *options)
{
    tra_pool_free(&options->names);
    tra_pool_free(&options->categories);
    tra_pool_free(&options->tracks);
    tra_pool_free(&options->within);
    options->templates = false;
    options->kinds = 0;
    options->min_duration_ns = 0;
    options->from_ns = defaults.from_ns;
    options->to_ns = defaults.to_ns;
}

uint32_t tra_options_kinds(const tra_options *options)
{
    return options->kinds ? options->kinds : TRA_ALL_KINDS & ~TRA_KIND_BIT(TRA_KIND_SUMMARY);
}

bool tra_options_want_table(const tra_options *options, const char *name)
{
    return !options->table || strcmp(options->table, name) == 0;
}

bool tra_options_want_digest(const tra_options *options)
{
    return options->table && strcmp(options->table, "digest") == 0;
}

tra_error *tra_options_check_table(const tra_options *options, const char *const *names)
{
    int index;
    return options->table ? choose(TRA_OPTION_TABLE, names, tra_text_of(options->table), &index)
                          : NULL;
}

const char *tra_key_name(tra_key key)
{
    return key_names[key];
}
