#include "base/input.h"

#define ZLIB_CONST
#include <zlib.h>

#include "unit.h"

struct bytes {
    const char *data;
    size_t size;
};

#define BYTES(literal) ((struct bytes){ literal, sizeof(literal) - 1 })

static struct bytes repeated(struct arena *arena, struct bytes piece, size_t times)
{
    char *data = arena_alloc(arena, piece.size * times + 1);

    for (size_t i = 0; i < times; i++)
        memcpy(data + i * piece.size, piece.data, piece.size);
    return (struct bytes){ data, piece.size * times };
}

static struct bytes joined(struct arena *arena, struct bytes first, struct bytes second)
{
    struct buf both = { 0 };

    buf_add(&both, first.data, first.size);
    buf_add(&both, second.data, second.size);
    char *data = memcpy(arena_alloc(arena, both.length + 1), both.data, both.length);

    buf_free(&both);
    return (struct bytes){ data, first.size + second.size };
}

static struct bytes gzipped(struct arena *arena, struct bytes plain)
{
    const size_t room = plain.size + 100;
    char *packed = arena_alloc(arena, room);
    z_stream stream = { .next_in = (const Bytef *)plain.data,
                        .avail_in = (uInt)plain.size,
                        .next_out = (Bytef *)packed,
                        .avail_out = (uInt)room };

    assert_int_equal(deflateInit2(&stream, 6, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY),
                     Z_OK);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    deflateEnd(&stream);
    return (struct bytes){ packed, stream.total_out };
}

/* Each line with "|" for its line end; or the message, if reading fails. */
static const char *lines_of(struct arena *arena, struct bytes bytes)
{
    struct input *input = NULL;
    struct buf text = { 0 };
    struct line line;
    struct error err;
    int status = input_open_memory(&input, bytes.data, bytes.size, &err);

    for (int64_t number = 1; input && (status = input_line(input, &line, &err)) > 0; number++) {
        assert_int_equal(line.number, number);
        assert_int_equal(line.length, strlen(line.text));
        buf_printf(&text, "%s%s", line.text, line.is_complete ? "|" : "");
    }
    input_close(input);
    const char *lines = buf_finish(&text, arena);

    return status < 0 ? arena_strdup(arena, err.message) : lines;
}

TEST(every_kind_of_line_end_is_undone)
{
    assert_string_equal(lines_of(arena, BYTES("a\n\nb\n")), "a||b|");
    assert_string_equal(lines_of(arena, BYTES("a\r\n\r\nb\r\n")), "a||b|");
    assert_string_equal(lines_of(arena, BYTES("a\r\rb\r")), "a||b|");
    assert_string_equal(lines_of(arena, BYTES("a\ncut")), "a|cut");
    assert_string_equal(lines_of(arena, BYTES("")), "");
}

TEST(a_progress_bar_does_not_split_its_line)
{
    assert_string_equal(lines_of(arena, BYTES("1%\r99%\ndone\n")), "1%\r99%|done|");
}

TEST(marks_are_dropped_also_from_joined_files)
{
    assert_string_equal(lines_of(arena, BYTES("\uFEFFa\n\uFEFFb\n")), "a|b|");
}

TEST(utf16_is_read_both_ways_with_and_without_a_mark)
{
    const struct bytes little = BYTES("x\0y\0\xE9\0\x3D\xD8\0\xDE\r\0\n\0");
    const struct bytes big = BYTES("\0x\0y\0\xE9\xD8\x3D\xDE\0\0\r\0\n");

    assert_string_equal(lines_of(arena, little), "xyé😀|");
    assert_string_equal(lines_of(arena, big), "xyé😀|");
    assert_string_equal(lines_of(arena, joined(arena, BYTES("\xFF\xFE"), little)), "xyé😀|");
    assert_string_equal(lines_of(arena, joined(arena, BYTES("\xFE\xFF"), big)), "xyé😀|");
    assert_string_equal(lines_of(arena, gzipped(arena, little)), "xyé😀|");
}

TEST(a_surrogate_pair_survives_the_end_of_a_buffer)
{
    const struct bytes text = repeated(arena, BYTES("x\0y\0\x3D\xD8\0\xDE\n\0"), 90000);

    assert_true(strcmp(lines_of(arena, text), repeated(arena, BYTES("xy😀|"), 90000).data) == 0);
}

TEST(concatenated_archives_are_one_text)
{
    const struct bytes first = gzipped(arena, BYTES("a\nb"));

    assert_string_equal(lines_of(arena, first), "a|b");
    assert_string_equal(lines_of(arena, joined(arena, first, gzipped(arena, BYTES("c\n")))),
                        "a|bc|");
}

TEST(an_archive_cut_anywhere_is_an_error)
{
    const struct bytes whole = gzipped(arena, BYTES("one\ntwo\nthree\n"));

    for (size_t size = 2; size < whole.size; size++)
        assert_non_null(strstr(lines_of(arena, (struct bytes){ whole.data, size }), "truncated"));
}

TEST(a_wrong_checksum_is_an_error)
{
    struct bytes body = gzipped(arena, BYTES("one\n"));

    body.size -= 8;
    assert_non_null(strstr(lines_of(arena, joined(arena, body, BYTES("12345678"))), "damaged"));
}

TEST(a_line_may_be_longer_than_every_buffer)
{
    const struct bytes line = repeated(arena, BYTES("x"), 3000000);
    const struct bytes text = joined(arena, line, BYTES("\r\nend\r\n"));
    const char *expected = joined(arena, line, BYTES("|end|")).data;

    assert_true(strcmp(lines_of(arena, text), expected) == 0);
    assert_true(strcmp(lines_of(arena, gzipped(arena, text)), expected) == 0);
}

TEST(a_crlf_split_by_the_end_of_the_head_is_one_line_end)
{
    for (size_t length = INPUT_HEAD_BYTES - 2; length < INPUT_HEAD_BYTES + 8; length++) {
        const struct bytes line = repeated(arena, BYTES("x"), length);

        assert_string_equal(lines_of(arena, joined(arena, line, BYTES("\r\nend\r\n"))) + length,
                            "|end|");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_line_end_is_undone),
        cmocka_unit_test(a_progress_bar_does_not_split_its_line),
        cmocka_unit_test(marks_are_dropped_also_from_joined_files),
        cmocka_unit_test(utf16_is_read_both_ways_with_and_without_a_mark),
        cmocka_unit_test(a_surrogate_pair_survives_the_end_of_a_buffer),
        cmocka_unit_test(concatenated_archives_are_one_text),
        cmocka_unit_test(an_archive_cut_anywhere_is_an_error),
        cmocka_unit_test(a_wrong_checksum_is_an_error),
        cmocka_unit_test(a_line_may_be_longer_than_every_buffer),
        cmocka_unit_test(a_crlf_split_by_the_end_of_the_head_is_one_line_end),
    };

    return cmocka_run_group_tests_name("input", tests, NULL, NULL);
}
