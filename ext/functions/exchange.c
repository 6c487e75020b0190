#include "ext/families.h"

const sql_family sql_exchange = {"", NULL, 0};
