#include "ext/families.h"

const sql_family sql_gathering = {"", NULL, 0};
