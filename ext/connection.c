/* Feature-test macros are reserved names by design. */
#define _DEFAULT_SOURCE /* NOLINT */

#include "ext/connection.h"

#include "ext/families.h"

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

/* Faulting in a large result page by page costs more than most kernels do. Smaller blocks come
 * from the host's heap, which would keep the advice after we are done with them. It covers the
 * first and last page too, since a mapping advised only in part can no longer grow in place. */
static void *host_resize(void *block, uint64_t bytes)
{
    char *resized = sqlite3_realloc64(block, bytes);
#ifdef MADV_HUGEPAGE
    if (resized && bytes > 32 << 20) {
        size_t lead = (uintptr_t)resized % (size_t)sysconf(_SC_PAGESIZE);
        (void)madvise(resized - lead, lead + (size_t)bytes, MADV_HUGEPAGE);
    }
#endif
    return resized;
}

static void host_release(void *block)
{
    sqlite3_free(block);
}

const rt_allocator sql_allocator = {host_resize, host_release};

/* sqlite3_is_interrupted is newer than our oldest host. Every host refuses to prepare while an
 * interrupt is pending, and a blank statement reaches no trace or authorizer hook. */
static bool host_interrupted(rt_host *host)
{
    sqlite3_stmt *none;
    return sqlite3_prepare_v2(((sql_connection *)host)->db, " ", -1, &none, NULL) ==
           SQLITE_INTERRUPT;
}

static int host_helper_threads(rt_host *host)
{
    return sqlite3_limit(((sql_connection *)host)->db, SQLITE_LIMIT_WORKER_THREADS, -1);
}

static void count_parameters(sql_entry *entry)
{
    const sql_parameter *parameters = entry->function->parameters;
    while (entry->declared < SQL_MAX_PARAMETERS && parameters[entry->declared].name)
        entry->declared++;
    entry->required = entry->repeat_from = entry->declared;
    entry->options_last = entry->function->options != NULL;
    for (int i = entry->declared - 1; i >= 0; i--) {
        if (parameters[i].flags & SQL_OPTIONAL)
            entry->required = i;
        if (parameters[i].flags & SQL_REPEATED)
            entry->repeat_from = i;
        if ((parameters[i].flags & SQL_KIND) == SQL_OPTIONS)
            entry->options_last = false;
    }
}

sql_connection *sql_open_connection(sqlite3 *db)
{
#define FAMILY_ADDRESS(name) &sql_##name,
    static const sql_family *const families[] = {SQL_EACH_FAMILY(FAMILY_ADDRESS) NULL};
    size_t bytes = sizeof(sql_connection), with_options = 0;
    for (int f = 0; families[f]; f++) {
        bytes += (size_t)families[f]->count * sizeof(sql_entry);
        for (int i = 0; i < families[f]->count; i++)
            with_options += families[f]->functions[i].options != NULL;
    }
    bytes = (bytes + 7) / 8 * 8;
    sql_connection *connection = sqlite3_malloc64(bytes + with_options * sizeof(sql_options));
    if (!connection)
        return NULL;
    memset(connection, 0, bytes);
    connection->host = (rt_host){host_interrupted, host_helper_threads};
    connection->db = db;
    connection->references = 1;
    connection->spare_defaults = (sql_options *)((char *)connection + bytes);
    for (int f = 0; families[f]; f++) {
        for (int i = 0; i < families[f]->count; i++) {
            sql_entry *entry = &connection->entries[connection->entry_count++];
            *entry = (sql_entry){connection, &families[f]->functions[i], families[f]};
            count_parameters(entry);
        }
    }
    return connection;
}

void sql_release_entry(void *entry)
{
    sql_connection *connection = ((sql_entry *)entry)->connection;
    if (--connection->references == 0)
        sqlite3_free(connection);
}

rt_status sql_parse_defaults(rt_context *context, sql_entry *entry)
{
    entry->defaults = entry->connection->spare_defaults++;
    return sql_parse_options(context, entry->function->options, rt_string_of(""), entry->defaults);
}

rt_status sql_find_options(rt_context *context, sql_entry *entry, rt_string text, sql_options *room,
                           const sql_options **options)
{
    sql_connection *connection = entry->connection;
    for (int i = 0; i < SQL_CACHED_OPTIONS; i++) {
        int slot = (entry->options_slot + i) % SQL_CACHED_OPTIONS;
        const sql_cached_options *cached = &connection->options[slot];
        if (cached->function == entry->function && cached->size == text.size &&
            memcmp(cached->text, text.data, (size_t)text.size) == 0) {
            entry->options_slot = slot;
            *options = &cached->options;
            return RT_OK;
        }
    }

    RT_TRY(sql_parse_options(context, entry->function->options, text, room));
    *options = room;
    sql_cached_options *oldest = &connection->options[connection->next_options];
    if (text.size <= (rt_int)sizeof oldest->text) {
        connection->next_options = (connection->next_options + 1) % SQL_CACHED_OPTIONS;
        oldest->function = entry->function;
        oldest->size = text.size;
        memcpy(oldest->text, text.data, (size_t)text.size);
        memcpy(&oldest->options, room, sizeof *room);
    }
    return RT_OK;
}
