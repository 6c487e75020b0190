/* What the fuzz targets share. A target defines `fuzz`, which aborts when a promise is broken. */
#ifndef FUZZ_H
#define FUZZ_H

#include "test/hosts/catalog.h"

#include <stdlib.h>
#include <string.h>

extern sqlite3 *fuzz_db;
extern bool fuzz_with_faults;

void fuzz(const uint8_t *data, size_t size);

int LLVMFuzzerInitialize(int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Runs a query that may be refused, though only with a message and not for want of memory. */
outcome attempt(query statement);

/* A limit on size or time stopped the query, which says nothing about its arguments. */
bool was_cut_short(const outcome *result);

/* The query gives 1. */
void require(query statement);

/* If the result is a blob, it is a canonical tensor, and reads back from JSON as the same bytes. */
void check_tensor(query source, value result);

/* So it does from every other format that can hold it. */
void check_exchange(value tensor);

/* Attempts a query that reads a tensor, and checks it in both ways. */
outcome check_reader(query statement);

#endif
