/* Every family of functions. Each is defined by the file of its name in ext/functions. */
#ifndef SQL_FAMILIES_H
#define SQL_FAMILIES_H

#include "ext/function.h"

/* In the order of the reference. */
/* clang-format off */
#define SQL_EACH_FAMILY(X)                                                                         \
    X(reading) X(collecting) X(unnesting) X(inspecting) X(gathering) X(crossing) X(padding)        \
    X(counting) X(partitions) X(tensorflow) X(slicing) X(ordering) X(sets) X(reductions)           \
    X(arithmetic) X(features) X(lookups) X(exchange)
/* clang-format on */

#define SQL_DECLARE_FAMILY(name) extern const sql_family sql_##name;
SQL_EACH_FAMILY(SQL_DECLARE_FAMILY)

#define SQL_DEFINE_FAMILY(name, title)                                                             \
    const sql_family sql_##name = {title, name##_functions, RT_COUNT_OF(name##_functions)}

#endif
