#ifndef SWEEP_H
#define SWEEP_H

#include "test/hosts/host.h"

extern long swept_allocations, swept_polls;

/* Runs a query with each allocation failing in turn, alone and with all that follow, and then with
 * an interrupt at each poll in turn. Past the first `dense` of them, it takes ever longer strides.
 * Every run must give the right code, leak nothing, and leave the connection as it was. */
void sweep(sqlite3 *db, query statement, long dense);

#endif
