#define _POSIX_C_SOURCE 200809L /* NOLINT */
#define SQLITE_CORE             /* the table of routines, without the macros that call through it */

#include "test/hosts/host.h"

#include <dlfcn.h>
#include <sqlite3ext.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

_Thread_local probe watch;

static _Thread_local struct {
    void **blocks;
    size_t count, capacity;
} kept;

static _Thread_local double lap_start;
static _Thread_local unsigned char litter;
static sqlite3_mem_methods system_memory;
static sqlite3_api_routines routines;
static int (*entry_point)(sqlite3 *, char **, const sqlite3_api_routines *);

void *keep(size_t bytes)
{
    if (kept.count == kept.capacity) {
        kept.capacity = 2 * kept.capacity + 64;
        void **blocks = realloc(kept.blocks, kept.capacity * sizeof *blocks);
        if (!blocks)
            abort();
        kept.blocks = blocks;
    }
    void *block = malloc(bytes ? bytes : 1);
    if (!block)
        abort();
    return kept.blocks[kept.count++] = block;
}

char *keep_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = keep(size);
    va_start(arguments, format);
    (void)vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

value keep_bytes(int type, const void *bytes, size_t size)
{
    char *copy = keep(size + (type == SQLITE_TEXT));
    if (type == SQLITE_TEXT)
        copy[size] = 0;
    return (value){type, (int)size, .bytes = size ? memcpy(copy, bytes, size) : copy};
}

size_t mark_kept(void)
{
    return kept.count;
}

void release_kept(size_t mark)
{
    while (kept.count > mark)
        free(kept.blocks[--kept.count]);
    if (!mark) {
        free(kept.blocks);
        memset(&kept, 0, sizeof kept);
    }
}

value integer_value(sqlite3_int64 integer)
{
    return (value){SQLITE_INTEGER, .integer = integer};
}

value text_value(const char *text)
{
    return keep_bytes(SQLITE_TEXT, text, strlen(text));
}

static void *resize_watched(void *block, int bytes)
{
    watch.allocations += watch.counting;
    long past = watch.allocations - watch.failing_allocation;
    if (watch.counting && watch.failing_allocation && (watch.keep_failing ? past >= 0 : past == 0))
        return NULL;
    int before = block ? system_memory.xSize(block) : 0;
    block = block ? system_memory.xRealloc(block, bytes) : system_memory.xMalloc(bytes);
    if (!block)
        return NULL;
    /* Different litter each time, so that a result that depends on it differs between runs. */
    if (bytes > before && bytes < 1 << 18)
        memset((char *)block + before, litter += 37, (size_t)(bytes - before));
    watch.heap_bytes += system_memory.xSize(block) - before;
    if (watch.heap_bytes > watch.heap_peak)
        watch.heap_peak = watch.heap_bytes;
    return block;
}

static void *allocate_watched(int bytes)
{
    return resize_watched(NULL, bytes);
}

static void free_watched(void *block)
{
    watch.heap_bytes -= system_memory.xSize(block);
    system_memory.xFree(block);
}

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void end_lap(void)
{
    double now = cpu_seconds(), gap = now - lap_start;
    lap_start = now;
    watch.seconds += gap;
    if (gap > watch.longest_gap)
        watch.longest_gap = gap;
}

/* The extension polls by preparing a blank statement, which only an interrupt can make fail. */
static int prepare_watched(sqlite3 *db, const char *sql, int size, sqlite3_stmt **statement,
                           const char **tail)
{
    if (watch.timed)
        end_lap();
    if (++watch.polls == watch.interrupting_poll ||
        (watch.deadline > 0 && watch.seconds > watch.deadline))
        sqlite3_interrupt(db);
    else if (!watch.interrupting_poll || watch.polls < watch.interrupting_poll)
        return SQLITE_OK;
    return sqlite3_prepare_v2(db, sql, size, statement, tail);
}

/* Between two of its own instructions, SQLite hears an interrupt itself. */
static int progress_watched(void *unused)
{
    (void)unused;
    if (watch.timed && watch.counting)
        end_lap();
    return 0;
}

static int copy_routines(sqlite3 *db, char **error, const sqlite3_api_routines *given)
{
    (void)db, (void)error;
    memcpy(&routines, given, offsetof(sqlite3_api_routines, value_encoding)); /* those of 3.39 */
    routines.prepare_v2 = prepare_watched;
    return SQLITE_OK;
}

void start_host(bool statistics)
{
    const char *path = getenv("RAGGED_EXTENSION");
    void *library = path ? dlopen(path, RTLD_NOW) : NULL;
    if (!library) {
        (void)fprintf(stderr, "%s\n", path ? dlerror() : "RAGGED_EXTENSION is not set");
        exit(2);
    }
    *(void **)&entry_point = dlsym(library, "sqlite3_extension_init");

    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &system_memory);
    sqlite3_mem_methods memory = system_memory;
    memory.xMalloc = allocate_watched;
    memory.xRealloc = resize_watched;
    memory.xFree = free_watched;
    sqlite3_config(SQLITE_CONFIG_MALLOC, &memory);
    sqlite3_config(SQLITE_CONFIG_LOOKASIDE, 0, 0);
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, statistics);

    sqlite3_auto_extension((void (*)(void))copy_routines);
    sqlite3_close(open_database());
    sqlite3_reset_auto_extension();
}

sqlite3 *open_database(void)
{
    sqlite3 *db;
    if (sqlite3_open(":memory:", &db) != SQLITE_OK)
        abort();
    sqlite3_progress_handler(db, 1000, progress_watched, NULL);
    return db;
}

int load_extension(sqlite3 *db)
{
    return entry_point(db, NULL, &routines);
}

static int old_version(void)
{
    return 3039004;
}

int load_into_old_host(sqlite3 *db, char **error)
{
    routines.libversion_number = old_version;
    int code = entry_point(db, error, &routines);
    routines.libversion_number = sqlite3_libversion_number;
    return code;
}

sqlite3 *connect_host(void)
{
    sqlite3 *db = open_database();
    if (load_extension(db) != SQLITE_OK)
        abort();
    return db;
}

/* An argument that the query does not use is no fault, but one past the length limit would be NULL.
 */
static int bind_arguments(sqlite3_stmt *prepared, query statement)
{
    int code = SQLITE_OK;
    for (int i = 0; i < statement.count && code != SQLITE_TOOBIG; i++) {
        const value *argument = &statement.arguments[i];
        if (argument->type == SQLITE_INTEGER)
            code = sqlite3_bind_int64(prepared, i + 1, argument->integer);
        else if (argument->type == SQLITE_FLOAT)
            code = sqlite3_bind_double(prepared, i + 1, argument->real);
        else if (argument->type == SQLITE_TEXT) /* given a size, SQLite copies it to add a NUL */
            code = sqlite3_bind_text(prepared, i + 1, argument->bytes,
                                     watch.timed ? -1 : argument->size, SQLITE_STATIC);
        else if (argument->type == SQLITE_BLOB)
            code =
                sqlite3_bind_blob(prepared, i + 1, argument->bytes, argument->size, SQLITE_STATIC);
    }
    return code == SQLITE_TOOBIG ? code : SQLITE_OK;
}

static value read_column(sqlite3_stmt *prepared, int column)
{
    value read = {sqlite3_column_type(prepared, column), .bytes = ""};
    if (read.type == SQLITE_INTEGER) {
        read.integer = sqlite3_column_int64(prepared, column);
    } else if (read.type == SQLITE_FLOAT) {
        read.real = sqlite3_column_double(prepared, column);
    } else if (sqlite3_column_bytes(prepared, column)) {
        read.bytes = sqlite3_column_blob(prepared, column);
        read.size = sqlite3_column_bytes(prepared, column);
    }
    return read;
}

static uint64_t digest_bytes(uint64_t digest, const void *bytes, size_t size)
{
    uint64_t word = 0;
    for (; size >= 8; size -= 8, bytes = (const char *)bytes + 8) {
        memcpy(&word, bytes, 8);
        digest = (digest ^ word ^ digest >> 32) * 0x9E3779B97F4A7C15U;
    }
    memcpy(&word, bytes, size);
    return (digest ^ word ^ digest >> 32) * 0x9E3779B97F4A7C15U + size;
}

/* Storage leaves one trace in a dense tensor: the sizes below a zero, which end its header. */
static size_t telling_size(value read)
{
    if (read.type != SQLITE_BLOB || read.size < 8 || read.bytes[0] != '\x9E' || read.bytes[3] > 16)
        return (size_t)read.size;
    for (int end = 8; end <= 4 + 4 * read.bytes[3] && end <= read.size; end += 4)
        if (memcmp(read.bytes + end - 4, "\0\0\0", 4) == 0)
            return (size_t)end;
    return (size_t)read.size;
}

static void read_row(sqlite3_stmt *prepared, outcome *result)
{
    for (int column = 0; column < sqlite3_column_count(prepared); column++) {
        value read = read_column(prepared, column);
        result->digest = digest_bytes(result->digest + (uint64_t)read.type, &read.integer, 8);
        result->digest = digest_bytes(result->digest, &read.real, 8);
        result->digest = digest_bytes(result->digest, read.bytes, telling_size(read));
        if (!result->rows && !column) {
            result->first = read;
            result->first.bytes = keep_bytes(read.type, read.bytes, (size_t)read.size).bytes;
        }
    }
    result->rows++;
}

static int step_watched(sqlite3_stmt *prepared)
{
    if (watch.timed)
        lap_start = cpu_seconds();
    watch.counting = true;
    int code = sqlite3_step(prepared);
    watch.counting = false;
    if (watch.timed)
        end_lap();
    return code;
}

outcome run(sqlite3 *db, query statement)
{
    watch.allocations = watch.polls = 0;
    watch.seconds = watch.longest_gap = 0;
    watch.heap_peak = watch.heap_bytes;
    sqlite3_stmt *prepared;
    outcome result = {sqlite3_prepare_v2(db, statement.sql, -1, &prepared, NULL)};
    if (result.code == SQLITE_OK)
        result.code = bind_arguments(prepared, statement);
    if (result.code == SQLITE_OK) {
        while (result.rows < MAX_ROWS && (result.code = step_watched(prepared)) == SQLITE_ROW)
            read_row(prepared, &result);
    }
    if (result.code == SQLITE_ROW || result.code == SQLITE_DONE)
        result.code = SQLITE_OK;
    else
        (void)snprintf(result.message, sizeof result.message, "%s", sqlite3_errmsg(db));
    sqlite3_finalize(prepared);
    return result;
}

value evaluate(sqlite3 *db, query statement)
{
    outcome result = run(db, statement);
    if (result.code != SQLITE_OK)
        fail(statement, "%s", result.message);
    return result.first;
}

bool same_value(value a, value b)
{
    return a.type == b.type && a.integer == b.integer && a.real == b.real && a.size == b.size &&
           (!a.size || memcmp(a.bytes, b.bytes, (size_t)a.size) == 0);
}

bool same_outcome(const outcome *a, const outcome *b)
{
    return a->code == b->code && a->rows == b->rows && a->digest == b->digest &&
           strcmp(a->message, b->message) == 0;
}

static void write_literal(sqlite3_str *to, const value *argument)
{
    bool printable = argument->type == SQLITE_TEXT;
    for (int i = 0; printable && i < argument->size; i++)
        printable = argument->bytes[i] >= ' ' && argument->bytes[i] <= '~';
    if (argument->type == SQLITE_INTEGER) {
        sqlite3_str_appendf(to, "%lld", argument->integer);
    } else if (argument->type == SQLITE_FLOAT) {
        sqlite3_str_appendf(to, "%!.17g", argument->real);
    } else if (argument->type != SQLITE_TEXT && argument->type != SQLITE_BLOB) {
        sqlite3_str_appendall(to, "NULL");
    } else if (argument->size > 4000) {
        sqlite3_str_appendf(to, "<%d bytes>", argument->size);
    } else if (printable) {
        sqlite3_str_appendf(to, "%Q", keep_format("%.*s", argument->size, argument->bytes));
    } else {
        sqlite3_str_appendall(to, argument->type == SQLITE_TEXT ? "CAST(x'" : "x'");
        for (int i = 0; i < argument->size; i++)
            sqlite3_str_appendf(to, "%02X", argument->bytes[i] & 0xFF);
        sqlite3_str_appendall(to, argument->type == SQLITE_TEXT ? "' AS TEXT)" : "'");
    }
}

void complain(query statement, const char *format, ...)
{
    sqlite3_str *text = sqlite3_str_new(NULL);
    va_list arguments;
    va_start(arguments, format);
    sqlite3_str_vappendf(text, format, arguments);
    va_end(arguments);
    sqlite3_str_appendall(text, "\n    ");
    for (char *at = (char *)statement.sql; *at;) {
        if (*at == '?' && statement.count)
            write_literal(text, &statement.arguments[strtol(at + 1, &at, 10) - 1]);
        else
            sqlite3_str_appendchar(text, 1, *at++);
    }
    (void)fprintf(stderr, "FAILED: %s\n", sqlite3_str_value(text));
    sqlite3_free(sqlite3_str_finish(text));
}
