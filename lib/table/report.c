#include "table/report.h"

tra_report *tra_report_new(void)
{
    return calloc(1, sizeof(tra_report));
}

static void fail(tra_report *report, tra_table *table)
{
    tra_table_free(table);
    if (report)
        report->failed = true;
}

void tra_report_add_table(tra_report *report, const char *name, tra_table *table)
{
    if (!report || tra_table_status(table) ||
        !TRA_PUSH(&report->tables, (tra_report_entry){name, table}))
        fail(report, table);
}

static void add_section(tra_report *report, const char *heading, tra_indexes names,
                        tra_table *table)
{
    tra_section section = {strdup(heading), table, names};
    if (!report || !section.heading || !TRA_PUSH(&report->sections, section)) {
        free(section.heading);
        free(names.items);
        fail(report, table);
    }
}

void tra_report_add_section(tra_report *report, const char *heading, tra_table *table)
{
    if (tra_table_status(table))
        fail(report, table);
    else
        add_section(report, heading, (tra_indexes){0}, table);
}

void tra_report_add_text(tra_report *report, tra_buffer *text, tra_indexes *names, tra_table *table)
{
    names->count = text->failed ? 0 : names->count;
    add_section(report, tra_buffer_string(text), *names, table);
    if (text->failed)
        fail(report, NULL);
    *names = (tra_indexes){0};
    text->size = 0;
}

static const tra_report_entry *entry_named(const tra_report *report, const char *name)
{
    for (size_t i = 0; report && i < report->tables.count; i++)
        if (strcmp(report->tables.items[i].name, name) == 0)
            return &report->tables.items[i];
    return NULL;
}

const tra_table *tra_report_find_table(const tra_report *report, const char *name)
{
    const tra_report_entry *entry = entry_named(report, name);
    return entry ? entry->table : NULL;
}

tra_error *tra_report_find_entry(const tra_report *report, const char *name,
                                 const tra_report_entry **entry)
{
    TRA_REQUIRE(report);
    TRA_REQUIRE(name);
    *entry = entry_named(report, name);
    if (*entry)
        return NULL;
    tra_buffer names = {0};
    for (size_t i = 0; i < report->tables.count; i++)
        tra_buffer_add_item(&names, report->tables.items[i].name);
    return tra_error_with_choices(tra_text_of(name), &names, "the report has no table '%s'; it has",
                                  name);
}

tra_error *tra_report_deliver(tra_report *report, tra_error *error, tra_report **result)
{
    /* Each table may be taken out, and written alone. */
    for (size_t i = 0; !error && report && i < report->tables.count; i++)
        report->failed |= !tra_origin_copy(&report->tables.items[i].table->origin, &report->origin);
    if (!error && (!report || report->failed))
        error = tra_error_memory();
    *result = error ? NULL : report;
    if (error)
        tra_report_free(report);
    return error;
}

int32_t tra_report_table_count(const tra_report *report)
{
    return report ? (int32_t)report->tables.count : 0;
}

const char *tra_report_table_name(const tra_report *report, int32_t index)
{
    return index >= 0 && index < tra_report_table_count(report) ? report->tables.items[index].name
                                                                : NULL;
}

tra_error *tra_report_get_table(const tra_report *report, const char *name, tra_table **table)
{
    TRA_REQUIRE_OUTPUT(table);
    const tra_report_entry *entry = NULL;
    tra_error *error = tra_report_find_entry(report, name, &entry);
    *table = entry ? tra_table_share(entry->table) : NULL;
    return error;
}

void tra_report_free(tra_report *report)
{
    if (!report)
        return;
    for (size_t i = 0; i < report->tables.count; i++)
        tra_table_free(report->tables.items[i].table);
    for (size_t i = 0; i < report->sections.count; i++) {
        free(report->sections.items[i].heading);
        free(report->sections.items[i].names.items);
        tra_table_free(report->sections.items[i].table);
    }
    free(report->tables.items);
    free(report->sections.items);
    tra_origin_release(&report->origin);
    free(report);
}
