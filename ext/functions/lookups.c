#include "ext/families.h"

const sql_family sql_lookups = {"", NULL, 0};
