#include "ext/families.h"

const sql_family sql_slicing = {"", NULL, 0};
