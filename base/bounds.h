/* The most that debrief reads. docs/limits.md states these, and tests/cli/limits.sh tries them. */
#ifndef BASE_BOUNDS_H
#define BASE_BOUNDS_H

enum {
    MEBIBYTE = 1024 * 1024,

    BOUND_TEXT_MB = 256, /* of one line, or of a file that is read whole */
    BOUND_COMMITTED_MB = 128,
    BOUND_NAME_BYTES = 4096,

    BOUND_JSON_VALUES = 5000000,
    BOUND_JSON_DEPTH = 1000,
    BOUND_UNKNOWN_JSON_MB = 4, /* more is parsed only once it is known to be in a format of ours */
    BOUND_SKIMMED_JSON_MB = 32,

    BOUND_YAML_MB = 16,
    BOUND_YAML_VALUES = 1000000,
    BOUND_YAML_DEPTH = 100,
    BOUND_YAML_ANCHORS = 1000,

    BOUND_XML_ELEMENTS = 5000000,
    BOUND_XML_DEPTH = 1000,

    BOUND_GZIP_RATIO = 250,
    BOUND_GZIP_FREE_MB = 64, /* any ratio is allowed up to here */

    BOUND_FOLDER_DEPTH = 100,
    BOUND_LINKED_ENTRIES = 10000
};

#endif
