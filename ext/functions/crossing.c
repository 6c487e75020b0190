#include "ext/families.h"

const sql_family sql_crossing = {"", NULL, 0};
