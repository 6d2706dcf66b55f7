/* Whichever inflater was built in, against zlib itself. */
#include "base/inflater.h"
#include "base/source.h"
#include "support/random.h"
#include "support/support.h"

#include <zlib.h>

enum {
    TEXT_BYTES = 200000,
    LONGEST_COPY = 258,
};

static tra_text made_text(size_t size)
{
    uint64_t seed = 1;
    char *text = printed("%*s", (int)size, "");
    for (size_t i = 0; i < size; i++)
        text[i] =
            (char)(i > 99 && random_below(&seed, 40) ? text[i - 99] : random_below(&seed, 128));
    return (tra_text){text, size};
}

/* With every optional field of the header, as bgzip and others write them. */
static tra_text packed(tra_text text)
{
    z_stream stream = {.next_in = (Bytef *)text.data, .avail_in = (uInt)text.size};
    gz_header header = {.extra = (Bytef *)"extra",
                        .extra_len = 5,
                        .name = (Bytef *)"name",
                        .comment = (Bytef *)"comment",
                        .hcrc = 1};
    ck_assert(deflateInit2(&stream, 6, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY) == Z_OK &&
              deflateSetHeader(&stream, &header) == Z_OK);
    char *file = printed("%*s", (int)text.size + 200, "");
    stream.next_out = (Bytef *)file;
    stream.avail_out = (uInt)text.size + 200;
    ck_assert_int_eq(deflate(&stream, Z_FINISH), Z_STREAM_END);
    deflateEnd(&stream);
    return (tra_text){file, stream.total_out};
}

static size_t size_by_zlib(tra_text file)
{
    static Bytef room[2 * TEXT_BYTES];
    z_stream stream = {(Bytef *)file.data, (uInt)file.size, .next_out = room,
                       .avail_out = sizeof room};
    ck_assert_int_eq(inflateInit2(&stream, 16 + MAX_WBITS), Z_OK);
    inflate(&stream, Z_NO_FLUSH);
    inflateEnd(&stream);
    return stream.total_out;
}

static tra_buffer read_by(tra_text file, size_t step, const char **damage)
{
    tra_source *source = tra_source_from_memory("memory", file);
    tra_stream *stream;
    ASSERT_OK(tra_stream_open(source, &stream));
    tra_buffer out = {0};
    for (size_t got = 1; got; out.size += got) {
        ck_assert(tra_buffer_reserve(&out, step));
        ASSERT_OK(tra_stream_read(stream, out.data + out.size, step, &got));
    }
    *damage = tra_stream_damage(stream);
    tra_stream_close(stream);
    tra_source_release(source);
    return out;
}

START_TEST(bytes_may_come_one_at_a_time)
{
    tra_text text = made_text(3000), file = packed(text);
    unsigned char room[3000];
    tra_inflater *inflater = tra_inflater_new();
    for (int member = 0; member < 2; member++) {
        tra_inflating bytes = {(unsigned char *)file.data, room, 0, sizeof room};
        tra_inflated result = TRA_INFLATED_SOME;
        while (result == TRA_INFLATED_SOME && bytes.in < (unsigned char *)file.data + file.size) {
            bytes.in_size = 1;
            result = tra_inflate(inflater, &bytes);
        }
        ck_assert_int_eq(result, TRA_INFLATED_MEMBER);
        ck_assert_mem_eq(room, text.data, text.size);
    }
    tra_inflater_free(inflater);
}
END_TEST

START_TEST(a_cut_file_gives_all_that_it_holds)
{
    tra_text text = made_text(3000), file = packed(text);
    for (size_t size = 2; size < file.size; size++) {
        const char *damage;
        tra_buffer out = read_by((tra_text){file.data, size}, 700, &damage);
        ASSERT_CONTAINS(damage, "cut short");
        ck_assert_uint_eq(out.size, size_by_zlib((tra_text){file.data, size}));
        ck_assert_mem_eq(out.data, text.data, out.size);
        tra_buffer_free(&out);
    }
}
END_TEST

START_TEST(a_corrupt_file_gives_the_same_however_it_is_read)
{
    tra_text text = made_text(TEXT_BYTES), file = packed(text);
    for (size_t at = 40; at + 16 < file.size; at += 97) {
        char *copy = memcpy(printed("%*s", (int)file.size, ""), file.data, file.size);
        memset(copy + at, 0xFF, 8);
        const char *damage, *other_damage;
        tra_buffer small = read_by((tra_text){copy, file.size}, 1000, &damage);
        tra_buffer large = read_by((tra_text){copy, file.size}, 1 << 17, &other_damage);
        ck_assert(damage && damage == other_damage);
        ck_assert_msg(tra_text_equals(tra_buffer_text(&small), tra_buffer_text(&large)),
                      "at %zu: %zu, %zu and by zlib %zu", at, small.size, large.size,
                      size_by_zlib((tra_text){copy, file.size}));
        size_t sound =
            (size_t)tra_max((int64_t)size_by_zlib((tra_text){file.data, at}) - LONGEST_COPY, 0);
        ck_assert_uint_ge(large.size, sound);
        ck_assert_mem_eq(large.data, text.data, sound);
        tra_buffer_free(&small);
        tra_buffer_free(&large);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, bytes_may_come_one_at_a_time);
    tcase_add_test(tests, a_cut_file_gives_all_that_it_holds);
    tcase_add_test(tests, a_corrupt_file_gives_the_same_however_it_is_read);
}
