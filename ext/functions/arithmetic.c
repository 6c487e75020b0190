#include "ext/families.h"

const sql_family sql_arithmetic = {"", NULL, 0};
