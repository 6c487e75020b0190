/* The default of Keras's TextVectorization: ASCII lower case, ASCII punctuation removed, and split
 * at ASCII white space. */
#ifndef RT_TOKENIZE_H
#define RT_TOKENIZE_H

#include "core/tensor/builder.h"

/* Each string becomes a list of tokens. */
rt_status rt_tokenize(rt_context *context, const rt_tensor *text, rt_builder *out);

#endif
