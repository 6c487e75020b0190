/* An extension that gives its host the environment's locale, as many GUI programs do at start.
 * It fails unless that locale has a decimal comma. */
#include <locale.h>

__attribute__((visibility("default"))) int sqlite3_extension_init(void *db, char **error,
                                                                  const void *api);

int sqlite3_extension_init(void *db, char **error, const void *api)
{
    (void)db, (void)error, (void)api;
    return !setlocale(LC_NUMERIC, "") || *localeconv()->decimal_point != ',';
}
