#include "ext/families.h"

const sql_family sql_collecting = {"", NULL, 0};
