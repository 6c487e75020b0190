#include "ext/families.h"

const sql_family sql_padding = {"", NULL, 0};
