#include "ext/families.h"

const sql_family sql_features = {"", NULL, 0};
