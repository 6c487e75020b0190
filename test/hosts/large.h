/* Finds, for every function, calls on large arguments. It tries combinations of tiny arguments, and
 * repeats those that the function accepts with the large form of each. */
#ifndef LARGE_H
#define LARGE_H

#include "test/hosts/catalog.h"

/* `label` names the arguments, for people. */
typedef void large_visitor(query statement, const char *label);

/* The arguments have `size` values each. Only functions whose name matches the GLOB are called. */
void for_each_large_call(sqlite3 *db, int size, const char *pattern, large_visitor *visit);

/* The same with blobs of a few bytes whose shapes have `size` items. */
void for_each_hollow_call(sqlite3 *db, int size, const char *pattern, large_visitor *visit);

#endif
