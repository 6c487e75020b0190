#include "ext/families.h"

const sql_family sql_inspecting = {"", NULL, 0};
