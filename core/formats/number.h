/* Numbers as text, in both directions, whatever the host's locale. */
#ifndef RT_NUMBER_H
#define RT_NUMBER_H

#include "core/tensor/tensor.h"

#define RT_NUMBER_ROOM 40 /* bytes that printing one number may touch */

/* These return how many bytes the number has, and write no terminator. */
int rt_print_int(rt_int value, char *to);

/* As Python's repr: the fewest digits that read back as the same `type`; `nan`, `inf`, `-inf`. */
int rt_print_float(double value, rt_type type, char *to);

/* Number i of x, for messages: rt_fail(context, "... %s", rt_number_of(x, i).text). */
typedef struct rt_number_text {
    char text[RT_NUMBER_ROOM];
} rt_number_text;

rt_number_text rt_number_of(const rt_tensor *x, rt_int i);

/* Reads all of `text` as one decimal integer or float. False if it is neither, or is an integer
 * beyond 64 bits. */
bool rt_parse_number(rt_string text, rt_value *number);

#endif
