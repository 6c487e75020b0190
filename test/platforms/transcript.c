/* Prints a digest of every result of a build, so that two platforms can be compared with diff.
 * It fails if a case table expects something else, or if a statement of a script fails.
 * usage: transcript EXTENSION [TABLE.tsv | SCRIPT.sql] ... */
#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FNV_BASIS 0xcbf29ce484222325U
#define FNV_PRIME 0x100000001b3U

static _Noreturn void give_up(const char *where, const char *why)
{
    (void)fprintf(stderr, "%s: %s\n", where, why);
    exit(EXIT_FAILURE);
}

static char *read_whole_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        give_up(path, "cannot be opened");
    sqlite3_str *text = sqlite3_str_new(NULL);
    char part[4096];
    for (size_t size; (size = fread(part, 1, sizeof part, file)) > 0;)
        sqlite3_str_append(text, part, (int)size);
    (void)fclose(file);
    if (!sqlite3_str_length(text))
        give_up(path, "is empty");
    return sqlite3_str_finish(text);
}

static sqlite3 *open_with(const char *extension)
{
    sqlite3 *db;
    char *error = "cannot open a database";
    if (sqlite3_open(":memory:", &db) || sqlite3_enable_load_extension(db, 1) ||
        sqlite3_load_extension(db, extension, NULL, &error))
        give_up(extension, error);
    return db;
}

static uint64_t digest_bytes(uint64_t digest, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        digest = (digest ^ ((const unsigned char *)bytes)[i]) * FNV_PRIME;
    return digest;
}

/* A REAL goes in as its bits, since hosts print it differently. */
static uint64_t digest_column(uint64_t digest, sqlite3_stmt *statement, int column)
{
    int type = sqlite3_column_type(statement, column);
    digest = digest_bytes(digest, &type, sizeof type);
    if (type == SQLITE_FLOAT)
        return digest_bytes(digest, &(double){sqlite3_column_double(statement, column)},
                            sizeof(double));
    const void *bytes = sqlite3_column_blob(statement, column);
    return digest_bytes(digest, bytes, (size_t)sqlite3_column_bytes(statement, column));
}

/* Runs the statement to its end, and prints a digest for each column. */
static int print_digests(const char *label, sqlite3_stmt *statement)
{
    uint64_t digests[32];
    int columns = sqlite3_column_count(statement), code;
    if (columns > (int)(sizeof digests / sizeof *digests))
        give_up(sqlite3_sql(statement), "has too many columns");
    for (int i = 0; i < columns; i++)
        digests[i] = FNV_BASIS;
    while ((code = sqlite3_step(statement)) == SQLITE_ROW)
        for (int i = 0; i < columns; i++)
            digests[i] = digest_column(digests[i], statement, i);
    for (int i = 0; i < columns; i++)
        printf("%016llx %s\n", (unsigned long long)digests[i],
               label ? label : sqlite3_column_name(statement, i));
    return code;
}

static void run_script(sqlite3 *db, const char *path, const char *script)
{
    while (*script) {
        sqlite3_stmt *statement;
        if (sqlite3_prepare_v2(db, script, -1, &statement, &script) ||
            (statement && print_digests(NULL, statement) != SQLITE_DONE))
            give_up(path, sqlite3_errmsg(db));
        sqlite3_finalize(statement);
    }
}

/* The query's value as text, or ERROR and the message. The caller frees it. */
static char *outcome_of(sqlite3 *db, const char *query)
{
    char *as_text =
        sqlite3_mprintf("WITH q(v) AS (%s) SELECT coalesce(CAST(v AS TEXT), 'NULL') FROM q", query);
    sqlite3_stmt *statement;
    int code = sqlite3_prepare_v2(db, as_text, -1, &statement, NULL);
    if (code == SQLITE_OK)
        code = sqlite3_step(statement);
    char *outcome = code == SQLITE_ROW || code == SQLITE_DONE
                        ? sqlite3_mprintf("%s", sqlite3_column_text(statement, 0))
                        : sqlite3_mprintf("ERROR %s", sqlite3_errmsg(db));
    sqlite3_finalize(statement);
    sqlite3_free(as_text);
    return outcome;
}

/* By the rules of test/cases.test. */
static bool is_expected(const char *outcome, const char *expected)
{
    size_t size = strlen(expected);
    if (strcmp(expected, "ERROR") == 0)
        return sqlite3_strglob("ERROR ragged*:*", outcome) == 0;
    if (sqlite3_strglob("ERROR *", expected) == 0 && !strchr(expected, ':'))
        return strncmp(outcome, expected, size) == 0 && outcome[size] == ':';
    return strcmp(outcome, expected) == 0;
}

static char *cut_at(char *text, int separator)
{
    char *end = strchr(text, separator);
    if (!end)
        return text + strlen(text);
    *end = 0;
    return end + 1;
}

/* Checks each case on `db`, and prints its digest on `raw`. Returns how many failed. */
static int run_table(sqlite3 *db, sqlite3 *raw, char *table)
{
    int failures = 0;
    for (char *name = table, *next; *name; name = next) {
        next = cut_at(name, '\n');
        if (!*name || *name == '#')
            continue;
        char *query = cut_at(name, '\t'), *expected = cut_at(query, '\t');
        char *outcome = outcome_of(db, query);
        if (!is_expected(outcome, expected)) {
            (void)fprintf(stderr, "%s: %s\ngave %s\nnot %s\n", name, query, outcome, expected);
            failures++;
        }
        sqlite3_free(outcome);

        sqlite3_stmt *statement;
        if (sqlite3_prepare_v2(raw, query, -1, &statement, NULL) == SQLITE_OK)
            print_digests(name, statement);
        sqlite3_finalize(statement);
    }
    return failures;
}

static void pass_through(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    sqlite3_result_value(context, arguments[0]);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        give_up("usage", "transcript EXTENSION [TABLE.tsv | SCRIPT.sql] ...");
    sqlite3 *db = open_with(argv[1]), *raw = open_with(argv[1]);
    /* Most cases print their tensor. With this in the printer's place, they give the blob. */
    sqlite3_create_function(raw, "ragged_json", 1, SQLITE_UTF8, NULL, pass_through, NULL, NULL);

    int failures = 0;
    for (int i = 2; i < argc; i++) {
        char *text = read_whole_file(argv[i]);
        if (sqlite3_strglob("*.sql", argv[i]) == 0)
            run_script(db, argv[i], text);
        else
            failures += run_table(db, raw, text);
        sqlite3_free(text);
    }
    sqlite3_close(db);
    sqlite3_close(raw);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
