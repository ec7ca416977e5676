/* Inserts rows until SQLite's page cache is full. usage: sqlite_cache FILE LEAKED_BYTES [SQL] */
#include <memslope.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

static sqlite3 *database;
static void *volatile leaked;

static void expect(int result, int expected)
{
    if (result != expected) {
        fprintf(stderr, "sqlite: %s\n", sqlite3_errmsg(database));
        exit(1);
    }
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: sqlite_cache FILE LEAKED_BYTES [SQL]\n", stderr);
        return 2;
    }
    size_t leak = strtoul(argv[2], NULL, 10);
    sqlite3_stmt *insert;

    remove(argv[1]);
    expect(sqlite3_open(argv[1], &database), SQLITE_OK);
    expect(sqlite3_exec(database, argc > 3 ? argv[3] : "", NULL, NULL, NULL), SQLITE_OK);
    expect(sqlite3_exec(database,
                        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                        "CREATE TABLE t (id INTEGER PRIMARY KEY, payload BLOB); BEGIN",
                        NULL, NULL, NULL),
           SQLITE_OK);
    expect(sqlite3_prepare_v2(database, "INSERT INTO t (payload) VALUES (zeroblob(100))", -1,
                              &insert, NULL),
           SQLITE_OK);

    long n = memslope_begin(1000);
    for (long i = 0; i < n; i++) {
        expect(sqlite3_step(insert), SQLITE_DONE);
        expect(sqlite3_reset(insert), SQLITE_OK);
        if (leak > 0)
            leaked = malloc(leak);
        memslope_tick();
    }

    expect(sqlite3_finalize(insert), SQLITE_OK);
    expect(sqlite3_exec(database, "COMMIT", NULL, NULL, NULL), SQLITE_OK);
    expect(sqlite3_close(database), SQLITE_OK);
    return 0;
}
