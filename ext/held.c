#include "ext/held.h"

#include "ext/arguments.h"

/* Auxdata under a negative number belongs to the statement, and all functions share the numbers. */
#define STATEMENT_AUXDATA (-0x9E7A66)

#define MAX_PINS 16 /* a statement's, since none can be freed before it ends */

/* Holding costs about 100 ns. Below these sizes it is tried only now and then, in case the
 * argument is constant. The period is prime so that each of a statement's arguments gets a turn. */
#define ALWAYS_HOLD_BYTES 4096
#define ALWAYS_HOLD_INDEXED_BYTES 256
#define HOLD_PERIOD 61

#define SAMPLED_WORDS 16

typedef struct statement_memory {
    sql_connection *connection;
    sql_recents recents;
    int pin_count;
    sql_held *pins[MAX_PINS];
} statement_memory;

static sql_held *new_held(void)
{
    sql_held *held = sqlite3_malloc(sizeof *held);
    if (held) {
        rt_arena_init(&held->arena, &sql_allocator, NULL, 0);
        held->memo = (rt_memo){&held->arena};
        held->source = (rt_string){NULL, 0};
    }
    return held;
}

static void free_held(void *held)
{
    if (held)
        rt_arena_release(&((sql_held *)held)->arena);
    sqlite3_free(held);
}

static rt_status copy_and_read(rt_context *context, rt_value *value, const char *name, bool copy,
                               rt_tensor *view)
{
    if (copy) {
        char *bytes;
        RT_ALLOC(context, bytes, value->string.size);
        RT_TRY(rt_move(context, bytes, value->string.data, value->string.size));
        value->string.data = bytes;
    }
    return sql_view_tensor(context, value, name, view);
}

/* Reads `value` with all its memory in the held arena. */
static rt_status fill_held(rt_context *context, sql_held *held, rt_value value, const char *name,
                           bool copy)
{
    rt_arena scratch = context->arena;
    context->arena = held->arena;
    rt_status status = copy_and_read(context, &value, name, copy, &held->tensor);
    held->arena = context->arena;
    context->arena = scratch;
    if (status == RT_OK)
        held->source = value.string;
    return status;
}

static rt_status hold_copy(rt_context *context, const rt_value *value, const char *name,
                           sql_held **held)
{
    sql_held *copy = new_held();
    rt_status status = copy ? fill_held(context, copy, *value, name, true) : RT_NOMEM;
    if (status == RT_OK)
        *held = copy;
    else
        free_held(copy);
    return status;
}

static bool lies_in(const sql_held *held, rt_string bytes)
{
    return held->source.data == bytes.data && held->source.size == bytes.size;
}

void sql_forget_recents(sql_recents *recents)
{
    for (int i = 0; i < SQL_RECENT_ARGUMENTS; i++)
        free_held(recents->slots[i].held);
}

/* Tells most arguments of one size apart, without reading them whole. */
static uint64_t sample_of(rt_string bytes)
{
    uint64_t sample = 0, word;
    for (rt_int i = 0; i <= SAMPLED_WORDS; i++) {
        memcpy(&word, bytes.data + (bytes.size - 8) * i / SAMPLED_WORDS, sizeof word);
        sample = (sample ^ sample >> 32 ^ word) * 0x9e3779b97f4a7c15ULL;
    }
    return sample;
}

static bool may_be_recent(const struct sql_recent *slot, const struct sql_recent *sought,
                          rt_string bytes)
{
    if (slot->kind != sought->kind || slot->size != sought->size || slot->sample != sought->sample)
        return false;
    return !slot->held || (slot->bound && slot->bound == sought->bound) ||
           rt_same_string(slot->held->source, bytes);
}

/* A blob cannot be bound anew while its statement runs, so its address identifies it. Bound text
 * may have been copied to a register, whose address other values share. */
static rt_status hold_recent(rt_context *context, sql_recents *recents, const rt_value *value,
                             const char *name, bool bound, sql_held **held)
{
    struct sql_recent *slots = recents->slots;
    struct sql_recent recent = {value->kind, value->string.size, sample_of(value->string),
                                bound && value->kind == RT_BYTES ? value->string.data : NULL};
    int found = 0;
    while (found < SQL_RECENT_ARGUMENTS && !may_be_recent(&slots[found], &recent, value->string))
        found++;
    if (found == SQL_RECENT_ARGUMENTS)
        free_held(slots[--found].held);
    else if (slots[found].held)
        recent.held = slots[found].held;
    else
        RT_TRY(hold_copy(context, value, name, &recent.held));
    memmove(slots + 1, slots, (size_t)found * sizeof *slots);
    slots[0] = recent;
    *held = recent.held;
    return RT_OK;
}

static void free_statement_memory(void *argument)
{
    statement_memory *memory = argument;
    for (int i = 0; i < memory->pin_count; i++) {
        sql_held **link = &memory->connection->pins;
        while (*link != memory->pins[i])
            link = &(*link)->next_pin;
        *link = (*link)->next_pin;
        free_held(memory->pins[i]);
    }
    sql_forget_recents(&memory->recents);
    sqlite3_free(memory);
}

/* Gives NULL while the planner evaluates a function, as there is no running statement then. */
static rt_status find_statement_memory(sql_connection *connection, sqlite3_context *scalar,
                                       statement_memory **memory)
{
    *memory = sqlite3_get_auxdata(scalar, STATEMENT_AUXDATA);
    if (*memory)
        return RT_OK;
    statement_memory *fresh = sqlite3_malloc(sizeof *fresh);
    if (!fresh)
        return RT_NOMEM;
    *fresh = (statement_memory){connection};
    sqlite3_set_auxdata(scalar, STATEMENT_AUXDATA, fresh, free_statement_memory);
    *memory = sqlite3_get_auxdata(scalar, STATEMENT_AUXDATA);
    return RT_OK;
}

/* SQLite frees it after this call unless the argument is constant, and at once if it cannot. */
static rt_status hold_if_constant(rt_context *context, sqlite3_context *scalar, int position,
                                  const rt_value *value, const char *name, sql_held **held)
{
    sql_held *fresh = new_held();
    if (!fresh)
        return RT_NOMEM;
    sqlite3_set_auxdata(scalar, position, fresh, free_held);
    *held = sqlite3_get_auxdata(scalar, position);
    return *held ? fill_held(context, *held, *value, name, false) : RT_OK;
}

rt_status sql_hold_argument(rt_context *context, sql_entry *entry, sql_holders holders,
                            int position, sqlite3_value *raw, const rt_value *value,
                            const sql_parameter *parameter, sql_held **held)
{
    for (*held = entry->connection->pins; *held; *held = (*held)->next_pin)
        if (lies_in(*held, value->string) && value->kind == RT_BYTES)
            return RT_OK;

    bool indexed = parameter->flags & SQL_INDEXED;
    bool large = value->string.size >= (indexed ? ALWAYS_HOLD_INDEXED_BYTES : ALWAYS_HOLD_BYTES);
    if (holders.recents && large) {
        bool bound = sqlite3_value_frombind(raw);
        if (bound || indexed)
            return hold_recent(context, holders.recents, value, parameter->name, bound, held);
    }
    if (!holders.scalar)
        return RT_OK;

    sql_held *constant = sqlite3_get_auxdata(holders.scalar, position);
    if (constant && lies_in(constant, value->string)) {
        *held = constant;
        return RT_OK;
    }
    if (indexed && large) {
        statement_memory *memory;
        RT_TRY(find_statement_memory(entry->connection, holders.scalar, &memory));
        if (memory && !sqlite3_value_frombind(raw))
            RT_TRY(hold_recent(context, &memory->recents, value, parameter->name, false, held));
    }
    if (*held || (!large && entry->unheld_reads++ % HOLD_PERIOD))
        return RT_OK;
    return hold_if_constant(context, holders.scalar, position, value, parameter->name, held);
}

rt_status sql_pin(rt_context *context, sql_connection *connection, sqlite3_context *scalar,
                  rt_string blob, rt_string *pinned)
{
    statement_memory *memory;
    RT_TRY(find_statement_memory(connection, scalar, &memory));
    *pinned = (rt_string){NULL, 0};
    for (int i = 0; memory && i < memory->pin_count && !pinned->data; i++)
        if (rt_same_string(memory->pins[i]->source, blob))
            *pinned = memory->pins[i]->source;
    if (pinned->data || !memory || memory->pin_count == MAX_PINS)
        return RT_OK;

    sql_held *pin = new_held();
    if (!pin)
        return RT_NOMEM;
    /* A blob of its own on the heap changes owner without a copy. */
    bool adopted = rt_transfer(&context->arena, &pin->arena, blob.data);
    rt_status status = fill_held(context, pin, (rt_value){RT_BYTES, .string = blob}, "x", !adopted);
    if (status != RT_OK) {
        free_held(pin);
        return status;
    }
    pin->next_pin = connection->pins;
    connection->pins = memory->pins[memory->pin_count++] = pin;
    *pinned = pin->source;
    return RT_OK;
}
