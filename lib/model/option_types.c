#include "model/option_types.h"

#include "base/glob.h"
#include "base/number.h"
#include "base/text.h"
#include "model/trace.h"

static tra_error *refuse(const char *name, const char *value, const char *expected)
{
    return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE, "%s: '%s' is not %s", name, value,
                         expected);
}

tra_error *tra_option_choose(const char *name, const char *const *choices, tra_text value,
                             int *index)
{
    for (*index = 0; choices[*index]; ++*index)
        if (value.size && tra_text_equals(value, tra_text_of(choices[*index])))
            return NULL;
    tra_buffer list = {0};
    for (; *choices; choices++)
        tra_buffer_add_item(&list, *choices);
    return tra_error_with_choices(value, &list, "%s: '%.*s' is not one of", name, (int)value.size,
                                  value.data);
}

bool tra_option_next_item(const char **list, tra_text *item)
{
    if (!*list)
        return false;
    *list += strspn(*list, " ");
    *item = (tra_text){*list, strcspn(*list, ",")};
    *list = item->data[item->size] ? item->data + item->size + 1 : NULL;
    return true;
}

static tra_error *store_in_range(const tra_option *self, void *field, const char *value,
                                 int64_t number)
{
    if (number < self->least || (self->most && number > self->most))
        return tra_error_new(TRA_ERROR_ARGUMENT, TRA_NOWHERE, "%s: '%s' is %s %lld", self->name,
                             value, number < self->least ? "below" : "above",
                             (long long)(number < self->least ? self->least : self->most));
    *(int64_t *)field = number;
    return NULL;
}

static tra_error *set_number(const tra_option *self, void *field, const char *value)
{
    int64_t number;
    if (!tra_parse_int(tra_text_of(value), &number))
        return refuse(self->name, value, "a whole number");
    return store_in_range(self, field, value, number);
}

static tra_error *set_duration(const tra_option *self, void *field, const char *value)
{
    int64_t number;
    if (!tra_parse_duration(tra_text_of(value), &number))
        return refuse(self->name, value, "a time such as 5ms (units: ns, us, ms, s, min, h)");
    return store_in_range(self, field, value, number);
}

/* Rounding a period would scale every time by its error. */
static tra_error *set_period(const tra_option *self, void *field, const char *value)
{
    int64_t picoseconds;
    if (tra_parse_picoseconds(tra_text_of(value), &picoseconds) && picoseconds % 1000)
        return refuse(
            self->name, value,
            "a whole number of nanoseconds; give a thousand times as much, and read us as ns");
    return set_duration(self, field, value);
}

static bool parse_offset(tra_text text, int64_t *offset)
{
    *offset = 0;
    return !text.size ||
           ((text.data[0] == '+' || text.data[0] == '-') && tra_parse_duration(text, offset));
}

static tra_error *set_bound(const tra_option *self, void *field, const char *value)
{
    tra_text text = tra_text_of(value);
    tra_option_bound bound = {.anchor =
                                  tra_text_take_prefix(&text, TRA_TEXT("start")) ? TRA_FROM_START
                                  : tra_text_take_prefix(&text, TRA_TEXT("end")) ? TRA_FROM_END
                                  : tra_text_take_suffix(&text, TRA_TEXT("%")) ? TRA_SHARE_OF_EXTENT
                                                                               : TRA_ON_CLOCK};
    if (bound.anchor == TRA_SHARE_OF_EXTENT) {
        if (!tra_parse_scaled(text, 9, &bound.value) || bound.value < 0 ||
            bound.value > TRA_WHOLE_SHARE)
            return refuse(self->name, value, "a percentage from 0% to 100%");
    } else if (!(bound.anchor == TRA_ON_CLOCK ? tra_parse_duration : parse_offset)(text,
                                                                                   &bound.value)) {
        return refuse(
            self->name, value,
            "a time such as 5ms (units: ns, us, ms, s, min, h), start+5ms, end-2s or 25%");
    }
    *(tra_option_bound *)field = bound;
    return NULL;
}

static tra_error *set_ordinals(const tra_option *self, void *field, const char *value)
{
    tra_text last = tra_text_of(value), first = tra_text_take_until(&last, '-');
    tra_option_ordinals range = {.last = INT64_MAX};
    if (!tra_parse_int(first, &range.first) ||
        ((last.size || !last.data) && !tra_parse_int(last.data ? last : first, &range.last)) ||
        range.first < 1 || range.last < range.first)
        return refuse(self->name, value, "a number from 1, or a range such as 3-10 or 3-");
    *(tra_option_ordinals *)field = range;
    return NULL;
}

static tra_error *add_numbers(const tra_option *self, void *field, const char *value)
{
    int64_t number;
    tra_text item;
    for (const char *rest = value; tra_option_next_item(&rest, &item);)
        if (!tra_parse_int(item, &number) || number < self->least)
            return refuse(self->name, value,
                          self->least ? "a whole number from 1, or a list of them"
                                      : "a whole number from 0, or a list of them");
    while (tra_option_next_item(&value, &item))
        if (!tra_parse_int(item, &number) || !tra_pool_add(field, TRA_KEY(number)))
            return tra_error_memory();
    return NULL;
}

static tra_error *add_condition(const tra_option *self, void *field, const char *value)
{
    tra_option_conditions *conditions = field;
    tra_text glob = tra_text_of(value), name = tra_text_take_until(&glob, '=');
    if (!name.size || !glob.data)
        return refuse(self->name, value,
                      strcmp(self->name, TRA_OPTION_CLASS) == 0
                          ? "a name and a pattern, such as moe=*routing*"
                          : "a name and a pattern, such as direction=Host*");
    uint32_t id = tra_pool_find(&conditions->names, name);
    if (id)
        return tra_pool_add(&conditions->globs.items[id - 1], glob) ? NULL : tra_error_memory();
    tra_pool globs = {0};
    if (tra_pool_add(&globs, glob) && TRA_PUSH(&conditions->globs, globs)) {
        if (tra_pool_add(&conditions->names, name))
            return NULL;
        conditions->globs.count--;
    }
    tra_pool_free(&globs);
    return tra_error_memory();
}

static tra_error *set_bool(const tra_option *self, void *field, const char *value)
{
    int index;
    TRA_TRY(tra_option_choose(self->name, (const char *[]){"false", "true", "0", "1", NULL},
                              tra_text_of(value), &index));
    *(bool *)field = index % 2;
    return NULL;
}

static tra_error *set_choice(const tra_option *self, void *field, const char *value)
{
    int index;
    TRA_TRY(tra_option_choose(self->name, self->choices, tra_text_of(value), &index));
    *(int *)field = index;
    return NULL;
}

static tra_error *set_string(const tra_option *self, void *field, const char *value)
{
    (void)self;
    char *copy = strdup(value);
    if (!copy)
        return tra_error_memory();
    free(*(char **)field);
    *(char **)field = copy;
    return NULL;
}

static tra_error *add_string(const tra_option *self, void *field, const char *value)
{
    (void)self;
    return tra_pool_add(field, tra_text_of(value)) ? NULL : tra_error_memory();
}

static tra_error *add_kinds(const tra_option *self, void *field, const char *value)
{
    uint32_t kinds = 0;
    for (tra_text item; tra_option_next_item(&value, &item);) {
        int kind;
        TRA_TRY(tra_option_choose(self->name, tra_kind_names(), item, &kind));
        kinds |= TRA_KIND_BIT(kind);
    }
    *(uint32_t *)field |= kinds;
    return NULL;
}

static tra_error *set_list(const tra_option *self, void *field, const char *value)
{
    if (!*value)
        return refuse(self->name, value, "a list of names");
    tra_pool list = {0};
    for (tra_text item; tra_option_next_item(&value, &item);)
        tra_pool_add(&list, item);
    if (list.failed) {
        tra_pool_free(&list);
        return tra_error_memory();
    }
    tra_pool_free(field);
    *(tra_pool *)field = list;
    return NULL;
}

static tra_error *set_run(const tra_option *self, void *field, const char *value)
{
    int64_t run = strcmp(value, "all") == 0 ? TRA_RUN_ALL : TRA_RUN_LAST;
    if (run == TRA_RUN_LAST && strcmp(value, "last") != 0 &&
        (!tra_parse_int(tra_text_of(value), &run) || run < 1))
        return refuse(self->name, value, "a number from 1, last or all");
    *(int64_t *)field = run;
    return NULL;
}

/* A bare number is a percentage. */
static tra_error *set_limit(const tra_option *self, void *field, const char *value)
{
    tra_option_limit *limit = field;
    tra_text text = tra_text_of(value);
    double percent;
    int64_t amount;
    bool is_count = tra_text_take_suffix(&text, TRA_TEXT("events"));
    if (is_count && tra_parse_int(tra_text_trim(text), &amount) && amount >= 0)
        limit->count = amount;
    else if (!is_count && tra_parse_real(tra_text_without_suffix(text, TRA_TEXT("%")), &percent) &&
             percent >= 0)
        limit->share = percent / 100;
    else if (!is_count && tra_parse_duration(text, &amount) && amount >= 0 && text.data[0] != '-')
        limit->time = amount;
    else
        return refuse(self->name, value,
                      "a percentage such as 5%, a time such as 2s, or 500events");
    return NULL;
}

static tra_error *add_prefix(const tra_option *self, void *field, const char *value)
{
    return *value != '=' && strchr(value, '=')
               ? add_string(self, field, value)
               : refuse(self->name, value, "an old prefix and a new one, such as /ci/job-1=.");
}

static tra_error *add_device_pair(tra_option_device_pairs *pairs, tra_text item, const char *value)
{
    tra_text gpu = tra_text_take_until(&item, '=');
    tra_device_pair pair;
    if (!item.data || !tra_parse_int(gpu, &pair.gpu) || !tra_parse_int(item, &pair.device))
        return refuse(TRA_OPTION_DEVICE_MAP, value, "a list of GPU=DEVICE, such as 2=0,3=1");
    for (size_t i = 0; i < pairs->count; i++)
        if (pairs->items[i].gpu == pair.gpu)
            return refuse(TRA_OPTION_DEVICE_MAP, value, "usable: it maps one GPU twice");
    return TRA_PUSH(pairs, pair) ? NULL : tra_error_memory();
}

static tra_error *add_device_pairs(const tra_option *self, void *field, const char *value)
{
    (void)self;
    tra_option_device_pairs *pairs = field;
    size_t count = pairs->count;
    tra_error *error = NULL;
    tra_text item;
    for (const char *rest = value; !error && tra_option_next_item(&rest, &item);)
        error = add_device_pair(pairs, item, value);
    if (error)
        pairs->count = count;
    return error;
}

static bool copy_device_pairs(void *field, const void *from)
{
    tra_option_device_pairs *copy = field;
    const tra_option_device_pairs *pairs = from;
    bool ok = true;
    for (size_t i = 0; ok && i < pairs->count; i++)
        ok = TRA_PUSH(copy, pairs->items[i]);
    return ok;
}

static void release_device_pairs(void *field)
{
    free(((tra_option_device_pairs *)field)->items);
}

static bool copy_string(void *field, const void *from)
{
    const char *string = *(char *const *)from;
    return !string || (*(char **)field = strdup(string));
}

static void release_string(void *field)
{
    free(*(char **)field);
}

static bool copy_pool(void *field, const void *from)
{
    return tra_pool_import_all(field, from) && tra_glob_prepare(field);
}

static void release_pool(void *field)
{
    tra_pool_free(field);
}

static bool is_pool_set(const void *field)
{
    return tra_pool_count(field);
}

static bool copy_conditions(void *field, const void *from)
{
    tra_option_conditions *copy = field;
    const tra_option_conditions *conditions = from;
    bool ok = copy_pool(&copy->names, &conditions->names) &&
              TRA_EXTEND(&copy->globs, conditions->globs.count);
    for (size_t i = 0; ok && i < conditions->globs.count; i++)
        ok = copy_pool(&copy->globs.items[i], &conditions->globs.items[i]);
    return ok;
}

static void release_conditions(void *field)
{
    tra_option_conditions *conditions = field;
    for (size_t i = 0; i < conditions->globs.count; i++)
        tra_pool_free(&conditions->globs.items[i]);
    free(conditions->globs.items);
    tra_pool_free(&conditions->names);
}

static bool has_conditions(const void *field)
{
    return ((const tra_option_conditions *)field)->globs.count;
}

#define IN_POOL true, .copy = copy_pool, .release = release_pool, .is_set = is_pool_set

const tra_option_type tra_option_type_number = {"number", .set = set_number};
const tra_option_type tra_option_type_duration = {"duration", .set = set_duration};
const tra_option_type tra_option_type_period = {"duration", .set = set_period};
const tra_option_type tra_option_type_run = {"text", .set = set_run};
const tra_option_type tra_option_type_ordinals = {"text", .set = set_ordinals};
const tra_option_type tra_option_type_boolean = {"bool", .set = set_bool};
const tra_option_type tra_option_type_choice = {"choice", .set = set_choice};
const tra_option_type tra_option_type_kinds = {"text", true, .set = add_kinds};
const tra_option_type tra_option_type_limit = {"percentage", true, .set = set_limit};
const tra_option_type tra_option_type_prefixes = {"pair", IN_POOL, .set = add_prefix};
const tra_option_type tra_option_type_list = {"list", .set = set_list, .copy = copy_pool,
                                              .release = release_pool, .is_set = is_pool_set};
const tra_option_type tra_option_type_strings = {"text", IN_POOL, .set = add_string};
const tra_option_type tra_option_type_numbers = {"number", IN_POOL, .set = add_numbers};
const tra_option_type tra_option_type_bound = {"duration", .set = set_bound};
const tra_option_type tra_option_type_conditions = {
    "pair", true, add_condition, copy_conditions, release_conditions, has_conditions};
const tra_option_type tra_option_type_string = {"text", .set = set_string, .copy = copy_string,
                                                .release = release_string};
const tra_option_type tra_option_type_device_pairs = {"pair", true, .set = add_device_pairs,
                                                      .copy = copy_device_pairs,
                                                      .release = release_device_pairs};
