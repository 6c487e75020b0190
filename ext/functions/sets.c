#include "ext/families.h"

const sql_family sql_sets = {"", NULL, 0};
