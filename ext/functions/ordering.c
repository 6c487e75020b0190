#include "ext/families.h"

const sql_family sql_ordering = {"", NULL, 0};
