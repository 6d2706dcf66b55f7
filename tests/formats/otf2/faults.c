/* Archives cut and altered in each of their files. Leaks show under AddressSanitizer. */
#include "writer.h"

#include "model/trace.h"
#include "support/random.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    CHUNK = OTF2_CHUNK_SIZE_MIN,
    /* In the large archive, call i lasts from 10 i to 10 i + 5 and takes this many bytes. */
    CALLS = 11000,
    CALL_BYTES = 50,
    CHUNK_OVERHEAD = 18 + 2 * CALL_BYTES,
    SEEDED_PLACES = 40,
};

static const char *const files[] = {"a/traces.otf2", "a/traces.def", "a/traces/0.def",
                                    "a/traces/0.evt"};

enum file {
    ANCHOR,
    GLOBAL_DEFINITIONS,
    LOCAL_DEFINITIONS,
    EVENTS
};

typedef struct victim {
    tra_input *input;
    tra_trace *whole;
    enum file file;
    int descriptor;
    const char *bytes;
    size_t size;
} victim;

typedef struct outcome {
    bool is_refused, reports_loss;
    size_t true_spans, false_spans; /* among those whose Leaves were read */
} outcome;

static void write_mapping(writer *out, OTF2_MappingType type, OTF2_IdMapMode mode, uint64_t count)
{
    OTF2_IdMap *map = OTF2_IdMap_Create(mode, count);
    for (uint64_t id = 0; id < count; id++)
        OTF2_OK(OTF2_IdMap_AddIdPair(map, id, type == OTF2_MAPPING_REGION ? 'A' + id : id));
    OTF2_OK(
        OTF2_DefWriter_WriteMappingTable(OTF2_Archive_GetDefWriter(out->archive, 0), type, map));
    OTF2_IdMap_Free(map);
}

/* With one of each record that holds a list, since libotf2 trusts their lengths. */
static const char *small_archive(void)
{
    writer *out = begin_archive("a", 2 * NANOSECONDS);
    OTF2_OK(OTF2_Archive_SetProperty(out->archive, "A::B", "1", false));
    OTF2_OK(OTF2_Archive_SetProperty(out->archive, "A::C", "2", false));
    OTF2_EvtWriter *events = define_location(out, 0, "thread", THREAD, 0);
    define_attribute(out, 0, "category", OTF2_TYPE_STRING);
    define_metric(out, 0, "power", OTF2_METRIC_ABSOLUTE_NEXT, OTF2_BASE_DECIMAL, 0);
    write_script(out, events, "+A@10 +B@20 -B@30 ?x@30 -A@40");
    OTF2_AttributeList *list = OTF2_AttributeList_New();
    OTF2_OK(OTF2_AttributeList_AddStringRef(list, 0, 1));
    OTF2_OK(OTF2_AttributeList_AddDouble(list, 1, 0.5));
    OTF2_OK(OTF2_EvtWriter_Enter(events, list, 50, 1));
    OTF2_AttributeList_Delete(list);
    write_real(events, 55, 0, 2.5);
    OTF2_OK(OTF2_EvtWriter_Leave(events, NULL, 60, 1));
    OTF2_OK(OTF2_EvtWriter_ProgramBegin(events, NULL, 70, 0, 2, (uint32_t[]){1, 2}));
    OTF2_DefWriter *local = OTF2_Archive_GetDefWriter(out->archive, 0);
    OTF2_OK(OTF2_DefWriter_WriteClockOffset(local, 0, 100, 0));
    OTF2_OK(OTF2_DefWriter_WriteClockOffset(local, 100, 110, 0));
    write_mapping(out, OTF2_MAPPING_STRING, OTF2_ID_MAP_SPARSE, 2);
    write_mapping(out, OTF2_MAPPING_REGION, OTF2_ID_MAP_DENSE, 2);
    OTF2_OK(OTF2_GlobalDefWriter_WriteCallingContext(out->definitions, 0, 'A', 0, 0));
    OTF2_OK(OTF2_GlobalDefWriter_WriteGroup(out->definitions, 0, 0, OTF2_GROUP_TYPE_LOCATIONS,
                                            OTF2_PARADIGM_MPI, 0, 2, (uint64_t[]){0, 1}));
    return end_archive(out);
}

/* Every file but the anchor has three chunks. */
static const char *large_archive(void)
{
    writer *out = begin_archive("a", NANOSECONDS);
    OTF2_EvtWriter *events = define_location(out, 0, "thread", THREAD, 0);
    define_region(out, 'B', "B", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_COMPILER);
    for (uint64_t i = 0; i < CALLS; i++) {
        OTF2_OK(OTF2_EvtWriter_Enter(events, NULL, 10 * i, 1));
        OTF2_OK(OTF2_EvtWriter_MpiSend(events, NULL, 10 * i, INT32_MAX, INT32_MAX, INT32_MAX,
                                       INT64_MAX));
        OTF2_OK(OTF2_EvtWriter_Leave(events, NULL, 10 * i + 5, 1));
    }
    OTF2_DefWriter *local = OTF2_Archive_GetDefWriter(out->archive, 0);
    for (uint32_t i = 0; i < 2000; i++) {
        const char *text = printed("%0*u", 200 + (int)i % 150, i);
        define_string(out, text);
        OTF2_OK(OTF2_DefWriter_WriteString(local, i, text));
    }
    write_mapping(out, OTF2_MAPPING_REGION, OTF2_ID_MAP_DENSE, 2);
    return end_archive(out);
}

static victim choose_victim(const char *anchor, enum file file)
{
    victim self = {.input = input_of_path(anchor), .file = file};
    ASSERT_OK(tra_input_load(self.input, OPTIONS("strict=1"), &self.whole));
    keep_trace(self.whole);
    self.bytes = read_file(scratch_path(files[file]), &self.size);
    self.descriptor = open(scratch_path(files[file]), O_WRONLY);
    ck_assert_int_ge(self.descriptor, 0);
    return self;
}

static bool is_same_span(const tra_trace *a, const tra_span *x, const tra_trace *b,
                         const tra_span *y)
{
    /* Where a definition is lost, the name that stands in for it is plainly not the real one. */
    tra_text name = tra_trace_name(a, x->name);
    return x->start == y->start && x->end == y->end &&
           (tra_text_equals(name, tra_trace_name(b, y->name)) ||
            tra_text_starts_with(name, TRA_TEXT("region ")));
}

/* A loaded trace has its spans in the order of their starts. */
static void judge_spans(const victim *self, const tra_trace *trace, outcome *result)
{
    const tra_span *next = self->whole->spans.items, *end = next + self->whole->spans.count;
    for (size_t i = 0; i < trace->spans.count; i++) {
        const tra_span *span = &trace->spans.items[i], *match = next;
        if (span->flags & (TRA_FLAG_UNCLOSED | TRA_FLAG_MISMATCHED))
            continue;
        while (match < end && match->start <= span->start &&
               !is_same_span(trace, span, self->whole, match))
            match++;
        bool is_true = match < end && match->start <= span->start;
        next = is_true ? match + 1 : next;
        result->true_spans += is_true;
        result->false_spans += !is_true;
    }
}

static bool reports_loss(const tra_input *input)
{
    tra_table *list;
    if (tra_input_list_diagnostics(input, &list))
        ck_abort_msg("no diagnostics");
    bool is_reported = false;
    for (int64_t row = 0; row < tra_table_row_count(list); row++)
        is_reported |= cell_int(list, row, "code") <= TRA_DIAGNOSTIC_UNREADABLE_FILE;
    tra_table_free(list);
    return is_reported;
}

/* Fails the test if libotf2 prints, or if an error is unclear. */
static outcome read_victim(const victim *self, size_t place)
{
    char *noise;
    size_t noise_size;
    FILE *usual = stderr;
    stderr = open_memstream(&noise, &noise_size);
    tra_trace *trace;
    tra_error *error = tra_input_load(self->input, NULL, &trace);
    (void)fclose(stderr);
    stderr = usual;
    if (noise_size)
        ck_abort_msg("%s, byte %zu: printed %.200s", files[self->file], place, noise);
    free(noise);

    int32_t code = tra_error_code(error);
    if (error &&
        (self->file > GLOBAL_DEFINITIONS || !tra_error_path(error) ||
         (code != TRA_ERROR_DAMAGED && code != TRA_ERROR_FORMAT && code != TRA_ERROR_UNSUPPORTED)))
        ck_abort_msg("%s, byte %zu: %s", files[self->file], place, tra_error_message(error));
    outcome result = {.is_refused = error != NULL, .reports_loss = reports_loss(self->input)};
    if (!error)
        judge_spans(self, trace, &result);
    tra_error_free(error);
    tra_trace_free(trace);
    return result;
}

static void put(const victim *self, size_t place, const void *bytes, size_t size)
{
    if (pwrite(self->descriptor, bytes, size, (off_t)place) != (ssize_t)size)
        ck_abort_msg("cannot write %s", files[self->file]);
}

/* Only the bytes after a file's end mark can go unnoticed. */
static outcome try_cut(const victim *self, size_t place)
{
    if (ftruncate(self->descriptor, (off_t)place))
        ck_abort_msg("cannot cut %s", files[self->file]);
    outcome result = read_victim(self, place);
    put(self, place, self->bytes + place, self->size - place);
    bool is_harmless = place + (self->file == ANCHOR ? 2 : 1) >= self->size &&
                       result.true_spans == self->whole->spans.count;
    if (result.false_spans || !(result.is_refused || result.reports_loss || is_harmless))
        ck_abort_msg("%s cut at %zu: %zu false spans, %s", files[self->file], place,
                     result.false_spans, diagnostic_messages(self->input));
    return result;
}

static outcome try_change(const victim *self, size_t place, char byte)
{
    put(self, place, &byte, 1);
    outcome result = read_victim(self, place);
    put(self, place, self->bytes + place, 1);
    return result;
}

START_TEST(a_small_archive_is_cut_at_every_byte)
{
    victim self = choose_victim(small_archive(), (enum file)_i);
    size_t kept = 0;
    for (size_t place = 0; place < self.size; place++) {
        outcome result = try_cut(&self, place);
        if (result.true_spans < kept)
            ck_abort_msg("%s cut at %zu keeps less than a shorter file", files[_i], place);
        kept = result.true_spans;
    }
    ck_assert_uint_eq(kept, 3);
    close(self.descriptor);
}
END_TEST

/* The format has no checksums, so a changed name or time can pass for a true one. */
START_TEST(a_small_archive_is_changed_at_every_byte)
{
    victim self = choose_victim(small_archive(), (enum file)_i);
    uint64_t random = (uint64_t)_i;
    size_t noticed = 0;
    for (size_t place = 0; place < self.size; place++) {
        char changes[] = {0, (char)~self.bytes[place],
                          (char)(self.bytes[place] ^ 1 << random_below(&random, 8))};
        for (int i = 0; i < COUNT_OF(changes); i++) {
            outcome result = try_change(&self, place, changes[i]);
            noticed += result.is_refused || result.reports_loss;
        }
    }
    ck_assert_uint_gt(noticed, self.size / 2);
    close(self.descriptor);
}
END_TEST

/* Half of them are within a few bytes of where a chunk starts. */
static size_t pick_place(const victim *self, uint64_t *random)
{
    if (random_below(random, 2))
        return (size_t)random_below(random, (int64_t)self->size - 2);
    return (size_t)((1 + random_below(random, 2)) * CHUNK + random_below(random, 64) - 32);
}

static size_t calls_surely_before(size_t place)
{
    size_t overhead = (place / CHUNK + 1) * CHUNK_OVERHEAD;
    return place > overhead ? (place - overhead) / CALL_BYTES : 0;
}

START_TEST(a_large_archive_is_cut_and_changed_at_seeded_places)
{
    victim self = choose_victim(large_archive(), (enum file)_i);
    ck_assert_uint_gt(self.size, 2 * (size_t)CHUNK + 64);
    uint64_t random = (uint64_t)_i;
    for (int i = 0; i < (_i == EVENTS ? 3 : 1) * SEEDED_PLACES; i++) {
        size_t place = pick_place(&self, &random);
        outcome cut = try_cut(&self, place);
        outcome changed = try_change(&self, place, (char)(i % 4 ? random_next(&random) : 0));
        size_t least = _i == EVENTS ? calls_surely_before(place) : 0;
        if (cut.true_spans < least || changed.true_spans < least ||
            (_i == EVENTS && changed.false_spans > 1))
            ck_abort_msg("%s, byte %zu: %zu and %zu true spans, %zu false; %s", files[_i], place,
                         cut.true_spans, changed.true_spans, changed.false_spans,
                         diagnostic_messages(self.input));
        /* One changed byte can spoil one call unseen, but cannot lose more in silence. */
        if (_i == EVENTS && changed.true_spans + 1 < CALLS && !changed.reports_loss)
            ck_abort_msg("byte %zu: only %zu spans, and no warning", place, changed.true_spans);
    }
    close(self.descriptor);
}
END_TEST

START_TEST(a_locked_file_is_kept_from_libotf2)
{
    tra_input *input = input_of_path(small_archive());
    const char *path = scratch_path(files[_i]);
    int held = open(path, O_RDWR);
    ck_assert_int_eq(lockf(held, F_LOCK, 0), 0);
    tra_table *table;
    tra_error *error = keep_error(tra_input_list_events(input, OPTIONS("strict=1"), &table));
    ASSERT_CONTAINS(tra_error_message(error), "the file is locked");
    ck_assert(is_locked(path));
    close(held);
    table_from(tra_input_list_events, input, OPTIONS("strict=1"));
}
END_TEST

START_TEST(a_cut_is_reported_with_its_file_and_offset)
{
    tra_input *input =
        input_of_path(archive_of_scripts("a", THREAD, "+A@1 +B@2 -B@3 -A@4 | +C@1 -C@2"));
    ck_assert_int_eq(truncate(scratch_path(files[EVENTS]), 18 + 3 * 12 + 11), 0);
    ck_assert_str_eq(
        cells(table_from(tra_input_list_events, input, OPTIONS("nesting=1")), "name,end_ns,flags"),
        "A,3,unclosed B,3,- C,2,-");
    tra_table *table;
    tra_error *error = keep_error(tra_input_list_events(input, OPTIONS("strict=1"), &table));
    ck_assert_int_eq(tra_error_code(error), TRA_ERROR_DAMAGED);
    ck_assert_str_eq(tra_error_path(error), scratch_path(files[EVENTS]));
    ck_assert_int_eq(tra_error_offset(error), 18 + 3 * 12);
    ASSERT_CONTAINS(tra_error_message(error), "cut short");
}
END_TEST

START_TEST(an_unknown_event_is_damage_unless_the_writer_was_newer)
{
    enum {
        THIRD_TYPE_AT = 18 + 2 * 12 + 9,
        MINOR_VERSION_AT = 10
    };
    const char *anchor = archive_of_scripts("a", THREAD, "+A@1 -A@2 ?x@3 +B@4 -B@5");
    victim events = choose_victim(anchor, EVENTS), header = choose_victim(anchor, ANCHOR);
    put(&events, THIRD_TYPE_AT, "\xF0", 1);
    ck_assert_str_eq(cells(table_from(tra_input_list_events, events.input, NULL), "name"), "A");
    ASSERT_CONTAINS(diagnostic_messages(events.input),
                    "event 3 is damaged (it is of no known kind)");
    put(&header, MINOR_VERSION_AT, &(char){OTF2_VERSION_MINOR + 1}, 1);
    ck_assert_str_eq(event_cells(anchor, OPTIONS("strict=1"), "name"), "A B");
    close(events.descriptor);
    close(header.descriptor);
}
END_TEST

/* The guards must not take a whole file for a cut one, wherever in a chunk it ends. */
START_TEST(files_that_end_near_the_end_of_a_chunk_are_whole)
{
    const uint64_t fitting = (CHUNK - 18 - 9) / 2;
    writer *out = begin_archive("a", NANOSECONDS);
    define_region(out, 0, "f", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_COMPILER);
    int64_t spans = 0;
    for (uint64_t id = 0; id < 12; id++) {
        OTF2_EvtWriter *events = define_location(out, id, "thread", THREAD, 0);
        for (uint64_t i = 0; i < fitting - id; i++)
            OTF2_OK((i % 2 ? OTF2_EvtWriter_Leave : OTF2_EvtWriter_Enter)(events, NULL, 1, 0));
        spans += (int64_t)(fitting - id + 1) / 2;
    }
    tra_trace *trace;
    ASSERT_OK(tra_input_load(input_of_path(end_archive(out)), OPTIONS("strict=1"), &trace));
    ck_assert_int_eq(tra_trace_span_count(keep_trace(trace)), spans);
}
END_TEST

START_TEST(lack_of_memory_is_not_taken_for_damage)
{
    tra_input *input = input_of_path(small_archive());
    ck_assert_int_eq(truncate(scratch_path(files[EVENTS]), 100), 0);
    fail_each_allocation_of_table(tra_input_list_events, input, NULL);
    ck_assert_int_eq(unlink(scratch_path(files[LOCAL_DEFINITIONS])), 0);
    fail_each_allocation_of_table(tra_input_list_events, input, NULL);
    ck_assert_int_eq(unlink(scratch_path(files[EVENTS])), 0);
    fail_each_allocation_of_table(tra_input_list_events, input, NULL);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_small_archive_is_cut_at_every_byte, 0, COUNT_OF(files));
    tcase_add_loop_test(tests, a_small_archive_is_changed_at_every_byte, 0, COUNT_OF(files));
    tcase_add_loop_test(tests, a_large_archive_is_cut_and_changed_at_seeded_places,
                        GLOBAL_DEFINITIONS, COUNT_OF(files));
    tcase_add_loop_test(tests, a_locked_file_is_kept_from_libotf2, 0, COUNT_OF(files));
    tcase_add_test(tests, a_cut_is_reported_with_its_file_and_offset);
    tcase_add_test(tests, an_unknown_event_is_damage_unless_the_writer_was_newer);
    tcase_add_test(tests, files_that_end_near_the_end_of_a_chunk_are_whole);
    tcase_add_test(tests, lack_of_memory_is_not_taken_for_damage);
}
