/* Inserts rows into a file, behind SQLite's page cache. With `leak`, one statement in 20 stays. */
#include "../case.h"

#include <sqlite3.h>

int main(int argc, char **argv)
{
    bool leak = asked(argc, argv, "leak");
    sqlite3 *database;

    remove("rows.db");
    REQUIRE(sqlite3_open("rows.db", &database) == SQLITE_OK);
    REQUIRE(sqlite3_exec(database, "CREATE TABLE t(step, data); BEGIN", NULL, NULL, NULL) ==
            SQLITE_OK);
    for (long i = 0, n = memslope_begin(1000); i < n; i++) {
        sqlite3_stmt *insert;

        sqlite3_prepare_v2(database, "INSERT INTO t VALUES(?, zeroblob(100))", -1, &insert, NULL);
        sqlite3_bind_int64(insert, 1, i);
        REQUIRE(sqlite3_step(insert) == SQLITE_DONE);
        if (!leak || i % 20)
            sqlite3_finalize(insert);
        memslope_tick();
    }
    return sqlite3_close_v2(database);
}
