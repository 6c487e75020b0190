/* Numbers as text, in both directions, whatever the host's locale. */
#ifndef RT_NUMBER_H
#define RT_NUMBER_H

#include "core/tensor/tensor.h"

#define RT_LONGEST_INT 20 /* bytes, with the sign */
#define RT_NUMBER_ROOM 40 /* bytes that printing one number may touch */

/* These return how many bytes the number has, and write no terminator. */
int rt_print_int(rt_int value, char *to);

/* As Python's repr: the fewest digits that read back as the same `type`; `nan`, `inf`, `-inf`. */
int rt_print_float(double value, rt_type type, char *to);

/* As JSON allows: NaN is `null`, and infinity `9e999`. */
int rt_print_json_float(double value, rt_type type, char *to);

/* Number i of x, for messages: rt_fail(context, "... %s", rt_number_of(x, i).text). */
typedef struct rt_number_text {
    char text[RT_NUMBER_ROOM];
} rt_number_text;

rt_number_text rt_number_of(const rt_tensor *x, rt_int i);

/* Reads the decimal number, `nan` or `inf` at `at`. Returns its end, or NULL if there is none.
 * A float type rounds every number to itself. An int type makes integers of the whole floats up to
 * 2^53. Otherwise the spelling decides. An integer beyond 64 bits gives RT_NULL. */
const char *rt_scan_number(const char *at, const char *end, rt_type type, rt_value *number);

/* Reads all of `text` as one decimal integer or float. False if it is neither, or is an integer
 * beyond 64 bits. */
bool rt_parse_number(rt_string text, rt_value *number);

/* Reads a string, less the spaces round it, as a number of `type`. False if it is not one. */
bool rt_parse_as(rt_string text, rt_type type, rt_value *number);

#endif
