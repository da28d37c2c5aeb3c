"""The tables of `crawl.sqlite` in format 1. A new database gets these, and then the steps in `migrations.py`."""

SCHEMA = """
-- The journal: what this process did.

CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;  -- values are JSON

CREATE TABLE fetches (  -- one row for each try
    id INTEGER PRIMARY KEY,
    key INTEGER NOT NULL,  -- shared by a URL's twins
    url TEXT NOT NULL,
    host TEXT NOT NULL,
    fetched_at REAL NOT NULL,
    status INTEGER,
    page INTEGER NOT NULL,  -- it counts against the budget
    reason TEXT,  -- NULL if it was kept
    detail TEXT NOT NULL,
    score REAL NOT NULL,
    depth INTEGER NOT NULL,
    parent TEXT,
    anchor TEXT NOT NULL,
    relevance REAL,
    similarity REAL,
    title TEXT,
    content_type TEXT,
    language TEXT,
    country TEXT,
    simhash INTEGER,
    size INTEGER,
    etag TEXT,
    last_modified TEXT,
    shell INTEGER NOT NULL,  -- it looked as if it needed a browser
    warc TEXT,  -- file name
    warc_offset INTEGER,
    links BLOB  -- the keys that it links to, as little-endian 64-bit integers
);
CREATE INDEX fetches_by_key ON fetches (key);

CREATE TABLE refusals (  -- links that were never requested
    key INTEGER PRIMARY KEY,
    url TEXT NOT NULL,
    reason TEXT NOT NULL,
    detail TEXT NOT NULL,
    score REAL NOT NULL,
    depth INTEGER NOT NULL,
    parent TEXT,
    anchor TEXT NOT NULL
);

CREATE TABLE forms (key INTEGER PRIMARY KEY, site TEXT NOT NULL, record TEXT NOT NULL, written INTEGER NOT NULL);
CREATE INDEX forms_unwritten ON forms (site) WHERE NOT written;
CREATE TABLE topical_sites (name TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE watched (  -- the pages that recrawls visit
    key INTEGER PRIMARY KEY,
    url TEXT NOT NULL,
    kept INTEGER NOT NULL,  -- otherwise it is watched for its links
    visited_at REAL NOT NULL,
    etag TEXT,
    last_modified TEXT,
    digest BLOB,
    visits REAL NOT NULL DEFAULT 0,
    changes REAL NOT NULL DEFAULT 0,
    watched REAL NOT NULL DEFAULT 0,
    misses INTEGER NOT NULL DEFAULT 0,
    gone INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE changes (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    key INTEGER NOT NULL,
    url TEXT NOT NULL,
    host TEXT NOT NULL,
    noticed_at REAL NOT NULL,
    kind TEXT NOT NULL,  -- new, changed or gone
    detail TEXT NOT NULL
);

CREATE TABLE files (name TEXT PRIMARY KEY, length INTEGER NOT NULL) WITHOUT ROWID;  -- as of the last commit

-- The frontier. These stay empty in a worker whose frontier is in Redis.

CREATE TABLE links (
    id INTEGER PRIMARY KEY,  -- order of discovery
    key INTEGER NOT NULL UNIQUE,
    host TEXT NOT NULL,
    url TEXT NOT NULL,
    state TEXT NOT NULL,  -- waiting, leased, later, moved, done, or held during a recrawl
    score REAL NOT NULL,
    depth INTEGER NOT NULL,
    parent TEXT,
    anchor TEXT NOT NULL,
    evidence BLOB,  -- MessagePack
    listing INTEGER NOT NULL,
    attempts INTEGER NOT NULL,
    hops INTEGER NOT NULL,
    due REAL,
    relevance REAL
);
CREATE INDEX links_waiting ON links (host, score DESC) WHERE state = 'waiting';
CREATE INDEX links_leased ON links (state) WHERE state = 'leased';
CREATE INDEX links_later ON links (due) WHERE state = 'later';

CREATE TABLE hosts (
    name TEXT PRIMARY KEY,
    site TEXT NOT NULL,
    address TEXT,
    best REAL,  -- the score and id of its best waiting link
    best_id INTEGER,
    ready_at REAL NOT NULL DEFAULT 0,
    crawl_delay REAL NOT NULL DEFAULT 0,
    closed TEXT,  -- the reason
    active INTEGER NOT NULL DEFAULT 0,
    pages INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE INDEX hosts_open ON hosts (best DESC, best_id) WHERE best IS NOT NULL AND closed IS NULL;
CREATE INDEX hosts_closed ON hosts (ready_at) WHERE closed IS NOT NULL;

CREATE TABLE sites (
    name TEXT PRIMARY KEY, active INTEGER NOT NULL DEFAULT 0, pages INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE TABLE addresses (
    name TEXT PRIMARY KEY, active INTEGER NOT NULL DEFAULT 0, ready_at REAL NOT NULL DEFAULT 0
) WITHOUT ROWID;

CREATE TABLE simhashes (block INTEGER, simhash INTEGER, url TEXT, PRIMARY KEY (block, simhash)) WITHOUT ROWID;
CREATE TABLE notes (name TEXT PRIMARY KEY, value BLOB NOT NULL);  -- MessagePack: what was learnt, robots.txt files

CREATE TABLE tally (pages, kept, free, waiting, leased, pruned);
INSERT INTO tally VALUES (0, 0, 0, 0, 0, 0);
CREATE TRIGGER link_added AFTER INSERT ON links WHEN new.state = 'waiting'
    BEGIN UPDATE tally SET waiting = waiting + 1; END;
CREATE TRIGGER link_removed AFTER DELETE ON links WHEN old.state = 'waiting'
    BEGIN UPDATE tally SET waiting = waiting - 1; END;
CREATE TRIGGER link_changed AFTER UPDATE OF state ON links WHEN new.state != old.state
    BEGIN UPDATE tally SET waiting = waiting + (new.state = 'waiting') - (old.state = 'waiting'),
                           leased = leased + (new.state = 'leased') - (old.state = 'leased'); END;
"""
