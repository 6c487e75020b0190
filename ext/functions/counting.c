#include "ext/families.h"

const sql_family sql_counting = {"", NULL, 0};
