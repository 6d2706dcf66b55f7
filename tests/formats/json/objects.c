#include "objects.h"

#include "base/buffer.h"
#include "support/random.h"

#include <stdio.h>

#define PICK(seed, choices) ((choices)[random_below(seed, (int64_t)TRA_COUNT(choices))])

static void add_space(tra_buffer *out, uint64_t *seed)
{
    static const char *const spaces[] = {"", "", "", "", " ", "\r\n\t"};
    tra_buffer_add_string(out, PICK(seed, spaces));
}

static void add_string(tra_buffer *out, uint64_t *seed)
{
    static const char *const pieces[] = {"a",
                                         "std::vector<int>",
                                         "0123456789abcdef0123456789abcde",
                                         "\xC3\xA9",
                                         "\xFF\x80",
                                         "\x7F",
                                         "{[,:]}",
                                         " ",
                                         "\\\\",
                                         "\\\"",
                                         "\\n",
                                         "\\/"};
    tra_buffer_add_byte(out, '"');
    for (int64_t count = random_below(seed, 4); count--;)
        tra_buffer_add_string(out, PICK(seed, pieces));
    tra_buffer_add_byte(out, '"');
}

static void add_container(tra_buffer *out, uint64_t *seed, bool is_object, int depth);

static void add_value(tra_buffer *out, uint64_t *seed, int depth)
{
    static const char *const words[] = {"0",
                                        "-0",
                                        "7",
                                        "123456789012345678901",
                                        "-1.25",
                                        "1e9",
                                        "2.5E-3",
                                        "0.0e+0",
                                        "12345678",
                                        "true",
                                        "false",
                                        "null",
                                        "[[64, 512], [], [0]]",
                                        "[1,[ 20],[[]]]"};
    int64_t choice = random_below(seed, depth < 4 ? 8 : 6);
    if (choice < 4)
        tra_buffer_add_string(out, PICK(seed, words));
    else if (choice < 6)
        add_string(out, seed);
    else
        add_container(out, seed, choice == 6, depth + 1);
}

static void add_container(tra_buffer *out, uint64_t *seed, bool is_object, int depth)
{
    static const char *const keys[] = {"name", "cat", "ph", "ts",   "dur",  "pid", "tid",
                                       "id",   "id2", "bp", "args", "args", "tts", ""};
    tra_buffer_add_byte(out, is_object ? '{' : '[');
    for (int64_t count = random_below(seed, depth ? 3 : 7); count--;) {
        add_space(out, seed);
        if (is_object) {
            tra_buffer_format(out, "\"%s\"", PICK(seed, keys));
            add_space(out, seed);
            tra_buffer_add_byte(out, ':');
            add_space(out, seed);
        }
        add_value(out, seed, depth);
        add_space(out, seed);
        tra_buffer_add_string(out, count ? "," : "");
    }
    tra_buffer_add_byte(out, is_object ? '}' : ']');
}

bool judge_objects(verdict (*judge)(tra_text object))
{
    enum {
        ROUNDS = 20000
    };
    static const char strays[] = "\"\\{}[],:-+.e0u \n\f\x01\xBA";
    uint64_t seed = 3;
    int accepted = 0, accepted_after_damage = 0, disagreements = 0;
    tra_buffer text = {0};
    for (int round = 0; round < ROUNDS && !disagreements; round++) {
        text.size = 0;
        add_container(&text, &seed, true, 0);
        for (int damage = 0; damage < 4; damage++) {
            verdict result = judge(tra_buffer_text(&text));
            if (result == DISAGREED && !disagreements++)
                fprintf(stderr, "disagreed on %s\n", tra_buffer_string(&text));
            *(damage ? &accepted_after_damage : &accepted) += result == AGREED;
            text.data[1 + random_below(&seed, (int64_t)text.size - 1)] = PICK(&seed, strays);
        }
    }
    tra_buffer_free(&text);
    return !disagreements && accepted > ROUNDS * 3 / 4 && accepted_after_damage > ROUNDS / 20;
}
