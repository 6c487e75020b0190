#include "test/fuzz/sample.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#define MOST_ITEMS 3000
#define FEW_ITEMS 12 /* more are drawn from a seed, so that inputs stay short */

int draw(source *from, int bound)
{
    if (from->seed) {
        from->seed = (from->seed * 6364136223846793005U + 1442695040888963407U) | 1;
        return (int)(from->seed >> 40) % bound;
    }
    if (!from->size)
        return 0;
    from->size--;
    return *from->data++ % bound;
}

/* The source for `count` numbers. */
static source *source_for(source *from, int count, source *room)
{
    if (count <= FEW_ITEMS)
        return from;
    *room = (source){.seed = 2U * (unsigned)draw(from, 256) + 1};
    return room;
}

static uint64_t draw_bits(source *from, int bytes)
{
    uint64_t bits = 0;
    while (bytes--)
        bits = bits << 8 | (uint64_t)draw(from, 256);
    return bits;
}

sqlite3_int64 draw_integer(source *from)
{
    static const sqlite3_int64 edges[] = {15,       16,        127,       255,          256,
                                          300,      32767,     65535,     1 << 24,      INT32_MAX,
                                          UINT_MAX, 1LL << 53, 1LL << 62, LLONG_MAX - 1};
    int choice = draw(from, 256);
    if (choice < 200)
        return choice % 10 < 7 ? choice % 10 : 6 - choice % 10;
    sqlite3_int64 edge = DRAW_FROM(from, edges) + (choice & 1);
    return choice & 2 ? ~edge : edge;
}

double draw_real(source *from)
{
    static const double edges[] = {-0.0,    NAN,    INFINITY, -INFINITY, DBL_MAX, -DBL_MAX,
                                   DBL_MIN, 5e-324, FLT_MAX,  1e-45,     0.1,     1e22,
                                   0x1p53,  0x1p63, -0x1p63,  65504,     1e-7,    0x1p24 + 1};
    int choice = draw(from, 256);
    if (choice < 200)
        return (choice - 60) / 4.0;
    if (choice < 240)
        return DRAW_FROM(from, edges);
    uint64_t bits = draw_bits(from, 8);
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

value draw_string(source *from)
{
    static const char *const strings[] = {"a",
                                          "b",
                                          "",
                                          "1",
                                          "-2.5",
                                          "a b",
                                          "é",
                                          ",",
                                          "A, b!  c",
                                          "[1,2]",
                                          "\"\\\n\1",
                                          "nan",
                                          "\xFF",
                                          "prefixed-by-01",
                                          "axis=0",
                                          "日本😀",
                                          "prefixed-by-02"};
    int choice = draw(from, 256);
    if (choice < 200)
        return text_value(strings[choice % COUNT_OF(strings)]);
    int size = choice < 240 ? choice % 20 : (choice - 239) * (choice - 239) * 3;
    source room;
    from = source_for(from, size, &room);
    char *bytes = keep((size_t)size);
    for (int i = 0; i < size; i++)
        bytes[i] = (char)(choice & 1 ? "ab c,"[draw(from, 5)] : draw(from, 256));
    return (value){SQLITE_TEXT, .bytes = bytes, .size = size};
}

static void add_dimension(source *from, sample *tensor)
{
    static const int longest[] = {3, 4, 5, 2, 9, 20, 40, 70, 140, 300, 700, MOST_ITEMS};
    int d = tensor->rank++, lists = tensor->items[d], choice = draw(from, 256);
    int bound = longest[choice < 200 ? choice % 4 : choice % COUNT_OF(longest)];
    if (lists && bound > MOST_ITEMS / lists + 1)
        bound = MOST_ITEMS / lists + 1;
    if (d == 0 || !lists || choice % 5 == 0) {
        tensor->sizes[d] = bound - 1 - draw(from, bound < 256 ? bound : 256);
        tensor->items[d + 1] = lists * tensor->sizes[d];
        return;
    }
    source room;
    from = source_for(from, lists, &room);
    int32_t *splits = keep(sizeof *splits * (size_t)(lists + 1));
    splits[0] = 0;
    for (int i = 0; i < lists; i++) {
        int length = (int)(draw_bits(from, bound > 256 ? 2 : 1) % (unsigned)bound);
        splits[i + 1] = splits[i] + (choice % 7 == 1 && !length ? 1 : length);
    }
    tensor->splits[d] = splits;
    tensor->items[d + 1] = splits[lists];
}

static int split_at(const sample *tensor, int d, int list)
{
    return tensor->splits[d] ? tensor->splits[d][list] : list * tensor->sizes[d];
}

static value draw_int_scalar(source *from, int style, int position, int bound)
{
    switch (style % 8) {
    case 0:
        return integer_value(draw(from, 2));
    case 1:
        return integer_value(draw(from, 256) % (bound ? bound : 1));
    case 2:
        return integer_value(position * (style / 8 % 4 * 1000LL + 1) / (style / 32 + 1));
    case 3:
        return integer_value((sqlite3_int64)draw_bits(from, style / 8 % 8 + 1));
    case 4:
        return integer_value(draw(from, 256) - style / 8 * 4);
    case 5:
        return integer_value(style / 8 % 4);
    default:
        return integer_value(draw_integer(from));
    }
}

static void draw_scalars(source *from, sample *tensor, int bound)
{
    int count = tensor->items[tensor->rank], style = draw(from, 256);
    source room;
    from = source_for(from, count, &room);
    tensor->scalars = keep(sizeof(value) * (size_t)count);
    for (int i = 0; i < count; i++) {
        value *scalar = &tensor->scalars[i];
        if (tensor->type == STRINGS && style & 1)
            *scalar = draw_string(from);
        else if (tensor->type != INTS && style & 1)
            *scalar = (value){SQLITE_FLOAT, .real = draw_real(from)};
        else
            *scalar = draw_int_scalar(from, tensor->type == INTS ? style : style / 2, i, bound);
        if (scalar->type == SQLITE_INTEGER && tensor->type == STRINGS)
            *scalar = text_value(keep_format("%lld", scalar->integer));
        else if (scalar->type == SQLITE_INTEGER && tensor->type != INTS)
            *scalar = (value){SQLITE_FLOAT, .real = (double)scalar->integer};
    }
}

/* Row splits, or row lengths, that cover `total` items. */
static sample draw_partition(source *from, int total)
{
    sample partition = {INTS, .items = {1}};
    add_dimension(from, &partition);
    int count = partition.items[1];
    bool lengths = draw(from, 2);
    source room;
    from = source_for(from, count, &room);
    partition.scalars = keep(sizeof(value) * (size_t)count);
    for (int i = 0, used = 0; i < count; i++) {
        int step =
            i == 0 && !lengths ? 0 : draw(from, 256) * 2 * (total - used) / (count - i) / 256;
        step = i == count - 1 ? total - used : step;
        used += step;
        partition.scalars[i] = integer_value(lengths ? step : used);
    }
    return partition;
}

sample draw_sample(source *from, const sample *like)
{
    static const element types[] = {INTS, INTS, INTS, FLOAT32S, FLOAT64S, STRINGS};
    static const int ranks[] = {1, 2, 1, 2, 3, 0, 1, 2, 3, 2, 4, 2, 1, 3, 5, MAX_RANK};
    int relation = like ? draw(from, 16) : 15;
    if (relation == 14 && like->rank)
        return draw_partition(from, like->items[1]);

    sample tensor = {DRAW_FROM(from, types), .items = {1}};
    int rank = DRAW_FROM(from, ranks);
    if (relation < 10) {
        element type = tensor.type;
        tensor = *like;
        tensor.type = relation & 1 || like->type == UNTYPED ? type : like->type;
        rank = relation < 6 ? like->rank : rank;
        tensor.rank = relation < 4 ? rank : relation < 6 ? rank - (rank > 0) : draw(from, 4);
        tensor.rank = tensor.rank < like->rank ? tensor.rank : like->rank;
        tensor.rank = tensor.rank < rank ? tensor.rank : rank;
        for (int d = tensor.rank; d < MAX_RANK; d++)
            tensor.splits[d] = NULL;
    }
    while (tensor.rank < rank)
        add_dimension(from, &tensor);
    if (!tensor.items[rank] && draw(from, 2))
        tensor.type = UNTYPED;
    draw_scalars(from, &tensor, like && like->rank ? like->items[1] : 5);
    return tensor;
}

typedef struct writer {
    char *bytes;
    size_t size;
} writer;

static void pad_to(writer *to, size_t alignment)
{
    while (to->size % alignment)
        to->bytes[to->size++] = 0;
}

static void put(writer *to, sqlite3_int64 bits, size_t width)
{
    pad_to(to, width);
    memcpy(to->bytes + to->size, &bits, width);
    to->size += width;
}

/* The length of every list, or -1 if they differ. */
static int even_length(const sample *tensor, int d)
{
    if (!tensor->splits[d])
        return tensor->sizes[d];
    for (int list = 1; list <= tensor->items[d]; list++)
        if (tensor->splits[d][list] != list * tensor->splits[d][1])
            return -1;
    return tensor->splits[d][1];
}

/* As a power of two. */
static int narrowest_width(const sample *tensor)
{
    int power = 0;
    for (int i = 0; i < tensor->items[tensor->rank]; i++) {
        sqlite3_int64 integer = tensor->scalars[i].integer;
        while (power < 3 && (integer < 0 ? ~integer : integer) >> ((8 << power) - 1))
            power++;
    }
    return power;
}

static void put_scalar(writer *to, element type, value scalar, int power)
{
    double real = isnan(scalar.real) ? NAN : scalar.real;
    float single = (float)real;
    sqlite3_int64 bits = scalar.integer;
    if (type == STRINGS) {
        memcpy(to->bytes + to->size, scalar.bytes, (size_t)scalar.size);
        to->size += (size_t)scalar.size;
        return;
    }
    if (type == FLOAT32S)
        memcpy(&bits, &single, sizeof single);
    else if (type == FLOAT64S)
        memcpy(&bits, &real, sizeof real);
    put(to, bits, type == INTS ? 1U << power : type == FLOAT32S ? 4 : 8);
}

value encode_sample(const sample *tensor, int looseness)
{
    static const int codes[] = {[INTS] = 1, [FLOAT32S] = 5, [FLOAT64S] = 6, [STRINGS] = 7, 0};
    int count = tensor->items[tensor->rank], text_bytes = 0, items = 0, power = 0;
    for (int i = 0; i < count; i++)
        text_bytes += tensor->scalars[i].size;
    for (int d = 0; d <= tensor->rank; d++)
        items += tensor->items[d] + 2;
    if (tensor->type == INTS)
        power = narrowest_width(tensor) + (looseness & 3);
    power = power < 3 ? power : 3;

    writer to = {keep((size_t)text_bytes + 8 * (size_t)items)};
    put(&to, 0x019E | (codes[tensor->type] + power) << 16 | tensor->rank << 24, 4);
    bool ragged[MAX_RANK];
    for (int d = 0; d < tensor->rank; d++) {
        ragged[d] = d && tensor->items[d] && (even_length(tensor, d) < 0 || looseness & 4 << d % 2);
        put(&to, ragged[d] ? 0x80000000LL | tensor->items[d + 1] : even_length(tensor, d), 4);
    }
    if (tensor->type == STRINGS)
        put(&to, text_bytes, 4);
    else
        pad_to(&to, 8);
    for (int i = 0; i < count; i++)
        put_scalar(&to, tensor->type, tensor->scalars[i], power);
    for (int i = 0, offset = 0; tensor->type == STRINGS && i <= count; i++) {
        put(&to, offset, 4);
        offset += i < count ? tensor->scalars[i].size : 0;
    }
    for (int d = 0; d < tensor->rank; d++)
        for (int list = 0; ragged[d] && list <= tensor->items[d]; list++)
            put(&to, split_at(tensor, d, list), 4);

    int shift = looseness & 16 ? 1 : 0;
    char *exact = (char *)keep(to.size + (size_t)shift) + shift;
    return (value){SQLITE_BLOB, .bytes = memcpy(exact, to.bytes, to.size), .size = (int)to.size};
}
