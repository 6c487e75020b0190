/* Reads a tensor from a SQL value, in whichever form it came. */
#ifndef SQL_ARGUMENTS_H
#define SQL_ARGUMENTS_H

#include "core/formats/list_text.h"
#include "ext/function.h"

/* Reads a number, list text, a JSONB array or a tensor blob. Only text and JSONB heed `options`. */
rt_status sql_read_tensor(rt_context *context, const rt_value *value, const char *name,
                          const rt_read_options *options, rt_builder *out);

/* Views a TEXT or BLOB argument of the kind SQL_TENSOR. */
rt_status sql_view_tensor(rt_context *context, const rt_value *value, const char *name,
                          rt_tensor *view);

#endif
