#include "ext/families.h"

const sql_family sql_partitions = {"", NULL, 0};
