/* Usage: TARGET FILE...  Gives saved inputs to a target, with any compiler and no libFuzzer. */
#include "fuzz.h"

static bool replay(const char *path)
{
    FILE *file = fopen(path, "rb");
    struct buf bytes = { 0 };
    char piece[BUFSIZ];

    if (!file)
        return false;
    for (size_t got = 0; (got = fread(piece, 1, sizeof piece, file)) > 0;)
        buf_add(&bytes, piece, got);
    const bool is_read = !ferror(file);

    fclose(file);
    if (is_read)
        LLVMFuzzerTestOneInput((const uint8_t *)buf_text(&bytes), bytes.length);
    buf_free(&bytes);
    return is_read;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (!replay(argv[i])) {
            perror(argv[i]);
            return EXIT_FAILURE;
        }
    }
    return argc > 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
