#include "ext/families.h"

const sql_family sql_reading = {"", NULL, 0};
