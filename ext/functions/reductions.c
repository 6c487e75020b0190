#include "ext/families.h"

const sql_family sql_reductions = {"", NULL, 0};
