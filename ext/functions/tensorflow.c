#include "ext/families.h"

const sql_family sql_tensorflow = {"", NULL, 0};
