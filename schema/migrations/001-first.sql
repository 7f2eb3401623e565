-- The fact tables and their views are derived from fact_types.c. These are the tables around them.

-- Text that many facts share: projects, files, models, words.
CREATE TABLE names (
    key INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
);

-- The identity hashes of everything that some fact lists under `replaces`.
CREATE TABLE replaced (
    type TEXT NOT NULL,
    hash INTEGER NOT NULL,
    heir TEXT NOT NULL, -- the id of the fact that lists it
    PRIMARY KEY (type, hash)
) WITHOUT ROWID;

-- What became of each file on this machine. Facts do not depend on it, and it is not exported.
CREATE TABLE files (
    path TEXT PRIMARY KEY,  -- absolute
    label TEXT NOT NULL,    -- as reports may show it
    project TEXT,
    signature INTEGER,      -- of size, mtime, options and program version; the same means unchanged
    content_hash INTEGER,   -- of a format that is overwritten in place
    format TEXT,
    outcome TEXT NOT NULL CHECK (outcome IN ('imported', 'unrecognised', 'failed', 'elsewhere')),
    facts INTEGER NOT NULL,
    is_undated INTEGER NOT NULL, -- some of its facts have no time of their own
    warnings INTEGER NOT NULL,
    progress TEXT,          -- where to go on if it grows, and what to know there
    notes TEXT              -- the first few warnings and remarks: [{line, message, count, is_warning}]
);

-- Up to which commit the committed versions of a set of files have been read.
CREATE TABLE history_marks (
    scope INTEGER PRIMARY KEY, -- a hash of the repository, the paths and the options
    head TEXT NOT NULL
);

-- Each test once. Either column can be null, which a UNIQUE constraint would not cover.
CREATE TABLE tests (
    key INTEGER PRIMARY KEY,
    id TEXT,
    file TEXT
);
CREATE INDEX tests_by_name ON tests (id, file);

-- The list `tests` of each test run that has one, packed as test_layout.h describes.
CREATE TABLE test_lists (
    run INTEGER PRIMARY KEY, -- `hash` in test_run_facts
    results TEXT NOT NULL
);

-- Each finding that a report has had. Like `files`, it belongs to this database and is not exported.
CREATE TABLE sightings (
    id TEXT PRIMARY KEY,
    analyzer TEXT NOT NULL,
    project TEXT,
    first_seen_ms INTEGER NOT NULL,
    last_seen_ms INTEGER NOT NULL,
    gate_severity INTEGER -- at which it could fail a build in the last run: 0 info to 2 error
) WITHOUT ROWID;

-- What the nightly digest has told of each finding, source and problem. No other command writes it.
CREATE TABLE notices (
    scope TEXT NOT NULL, -- the project that the job is narrowed to, or ''
    kind TEXT NOT NULL CHECK (kind IN ('finding', 'source', 'problem')),
    id TEXT NOT NULL,
    state TEXT NOT NULL, -- this and the rest: see notices.h
    seen_ms INTEGER,
    analyzer TEXT,
    family TEXT,
    title TEXT,
    severity INTEGER,
    turn_limit INTEGER,
    since_ms INTEGER,
    is_firm INTEGER NOT NULL,
    is_unsteady INTEGER NOT NULL,
    deliveries INTEGER NOT NULL,
    PRIMARY KEY (scope, kind, id)
) WITHOUT ROWID;

-- A line for each nightly report, which outlives the report.
CREATE TABLE nights (
    scope TEXT NOT NULL,
    date TEXT NOT NULL,
    errors INTEGER NOT NULL, -- open ones, like the next
    warnings INTEGER NOT NULL,
    news TEXT,               -- the digest's headline
    figures TEXT NOT NULL,   -- the key figures as they were shown: {label: value}
    PRIMARY KEY (scope, date)
) WITHOUT ROWID;
