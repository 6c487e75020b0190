-- Thousands of values through every function, since the case tables are too small to enter the
-- vector loops or to show the order of a float sum. ragged_hash is the source of noise.

CREATE TABLE shapes AS
WITH sizes(lists, longest) AS (VALUES (1200, 4), (200, 40), (8, 1100))
SELECT lists, ragged_hash(ragged_range(lists), longest + 1) AS lengths FROM sizes;

CREATE TABLE noise AS
SELECT lists, ragged_from_row_lengths(ragged_range(ragged_sum(lengths)), lengths) AS n FROM shapes;

CREATE TABLE words AS
SELECT ragged_agg(substr('Ab é日 "c\'  || ragged_fingerprint(value) || hex(zeroblob(30)) || value,
                         1 + value % 11, value % 97), value) AS words
FROM ragged_each(ragged_range(600));

-- x and y are shaped alike, in each width of int and float, and as text.
CREATE TABLE pairs AS
WITH spans(span) AS (VALUES (200), (60000), (4000000000), (1 << 50)),
types(type) AS (VALUES ('float32'), ('float64')),
draws AS (
    SELECT *, ragged_sub(ragged_hash(n, 2001), 1000) AS signed,
           ragged_add(ragged_hash(ragged_add(n, 7), 997), 1) AS positive,
           ragged_hash(ragged_add(n, 11), 50) AS seldom_zero
    FROM noise)
SELECT 'int' AS kind, lists, n, ragged_sub(ragged_hash(n, span), span / 2) AS x,
       ragged_sub(ragged_hash(ragged_add(n, 3), 200), 100) AS y
FROM noise CROSS JOIN spans
UNION ALL
SELECT 'float', lists, n, ragged(ragged_div(signed, positive), type),
       ragged(ragged_div(positive, 77), type)
FROM draws CROSS JOIN types
UNION ALL
SELECT 'infinite', lists, n, ragged(ragged_div(ragged_div(signed, seldom_zero), 3), type),
       ragged(ragged_map(ragged_sub(seldom_zero, 1), 'log'), type)
FROM draws CROSS JOIN types
UNION ALL
SELECT 'text', lists, n, ragged_gather(words, ragged_hash(n, 600)),
       ragged_gather(words, ragged_hash(ragged_add(n, 3), 600))
FROM noise CROSS JOIN words;

CREATE TABLE tensors AS
SELECT *, ragged_values(x) AS flat, ragged_hash(n, 2) AS mask, ragged_hash(n, 300) AS ids,
       ragged_hash(n, lists) AS picks, ragged_slice(y, 0, 3) AS few,
       ragged_from_row_lengths(x, ragged_array(1, 0, lists / 2, lists / 2 - 1)) AS deep,
       ragged_to_sparse(x) AS sparse, ragged_at(ragged_values(y), 5) AS one
FROM pairs;

CREATE VIEW numbers AS SELECT * FROM tensors WHERE kind != 'text';
CREATE VIEW ints AS SELECT * FROM tensors WHERE kind = 'int';
CREATE VIEW floats AS SELECT * FROM tensors WHERE kind IN ('float', 'infinite');
CREATE VIEW keys AS SELECT * FROM tensors WHERE kind IN ('int', 'text');
CREATE VIEW texts AS SELECT * FROM tensors WHERE kind = 'text';

SELECT * FROM tensors;

-- Text and raw bytes
SELECT ragged_json(deep), ragged(ragged_json(x)) FROM tensors;
SELECT ragged(ragged_json(x), 'float32'), ragged(x, 'float64'),
       ragged_from_bytes(ragged_to_bytes(x, 'float16'), 'float16'),
       ragged_from_bytes(ragged_to_bytes(x, 'float32'), 'uint16'),
       ragged_from_bytes(ragged_to_bytes(x, 'float64'), 'int8') FROM numbers;
SELECT ragged_split(ragged_join(flat, '|'), '|'), ragged_tokenize(ragged_join(flat, ' ')),
       ragged_join(x, ', '), ragged_ngrams(x, 1, 3) FROM texts;

-- Looking at a tensor
SELECT ragged_length(x), ragged_size(x), ragged_ndim(deep), ragged_type(x), ragged_shape(deep),
       ragged_info(deep), ragged_equal(x, y), ragged_equal(x, x), ragged_valid(x),
       ragged_scalar(one), ragged_version() FROM tensors;

-- Between table rows and tensors
SELECT ragged_agg(e.value, -e.row) FROM tensors AS t, ragged_each(t.flat) AS e
WHERE kind != 'infinite' AND lists = 200 GROUP BY t.rowid;
SELECT ragged_stack(r.value, -r.row), ragged_concat_agg(r.value, r.row)
FROM tensors AS t, ragged_rows(t.x) AS r WHERE lists = 200 GROUP BY t.rowid;
SELECT ragged_history(value, row / 3, 40) OVER (ORDER BY row)
FROM ragged_each(ragged_hash(ragged_range(1000), 100000));

-- Gather, padding and partitions
SELECT ragged_gather(ragged_pin(flat), ids), ragged_gather(x, ragged_slice(picks, 0, 1)),
       ragged_gather(x, ragged_argsort(ids), 'batch_dims=1'),
       ragged_gather_nd(flat, ragged_combinations(ragged_values(ids), 1)),
       ragged_to_tensor(x), ragged_to_tensor(deep, 9, one, 'pad=left'), ragged_to_tensor(sparse),
       ragged_to_mask(x, 33), ragged_to_sparse(deep), ragged_from_sparse(sparse),
       ragged_sparse(ragged_reverse(ragged_indices(sparse), 'axis=0'), flat, ragged_shape(sparse)),
       ragged_from_row_splits(flat, ragged_row_splits(x)), ragged_row_lengths(x),
       ragged_from_value_rowids(flat, ragged_value_rowids(x)) FROM tensors;

-- More of TensorFlow's ops
SELECT ragged_fill_empty_rows(x, one), ragged_empty_row_indicator(x), ragged_reverse_index_map(x),
       ragged_from_variant(ragged_to_variant(deep)), ragged_to_variant(x, 'batched=true'),
       ragged_from_tensor(ragged_to_tensor(x, 20, one), one), ragged_boolean_mask(x, mask)
FROM tensors;
SELECT ragged_fill_empty_rows_grad(ragged_values(ids), flat),
       ragged_fill_empty_rows_default_grad(ragged_values(ids), flat), ragged_rows_grad(x, y)
FROM floats;
SELECT ragged_range(ragged_div(ragged_range(100), 7), 20, 0.375), ragged_range(-70000, 70000, 37);

-- Slicing, sorting and sets
SELECT ragged_slice(x, 1, -1), ragged_slice(deep, -30, 'step=3'), ragged_reverse(x),
       ragged_concat(x, y), ragged_concat(x, y, 'axis=0'), ragged_flatten(deep),
       ragged_combinations(few, 2), ragged_sort(x), ragged_sort(flat, 'order=desc'),
       ragged_argsort(x), ragged_argsort(x, 'order=desc, limit=5'), ragged_unique(x),
       ragged_contains(x, one), ragged_position(x, one), ragged_isin(x, ragged_values(few)),
       ragged_has_any(x, y), ragged_has_all(x, few), ragged_intersect(x, y), ragged_except(x, y),
       ragged_jaccard(x, y) FROM tensors;

-- Reductions and arithmetic
SELECT ragged_sum(x), ragged_sum(flat), ragged_sum(x, 'axis=0'), ragged_sum(deep, 'axis=1'),
       ragged_mean(x, 'default=0'), ragged_mean(x, 'axis=0'), ragged_var(x, 'default=0'),
       ragged_min(x, 'default=0'), ragged_max(x, 'default=0'), ragged_max(x, 'axis=0'),
       ragged_argmin(x, 'default=-1'), ragged_argmax(x, 'default=-1'), ragged_any(x),
       ragged_all(x), ragged_prod(few), ragged_cumsum(x), ragged_dot(x, y) FROM numbers;
SELECT ragged_prod(y), ragged_var(flat), ragged_sum(ragged_to_tensor(x, 48), 'axis=0') FROM floats;
SELECT ragged_add(x, y), ragged_sub(x, 3), ragged_mul(x, y), ragged_div(x, y),
       ragged_add(x, ragged_sum(y)), ragged_map(x, 'abs'), ragged_map(x, 'round'),
       ragged_map(x, 'floor'), ragged_map(x, 'ceil'), ragged_map(x, 'sqrt'), ragged_map(x, 'log'),
       ragged_map(x, 'log1p'), ragged_map(x, 'exp'), ragged_map(y, 'exp') FROM numbers;
SELECT ragged_compare(x, '<', y), ragged_compare(x, '!=', y), ragged_where(mask, x, y) FROM tensors;

-- Counting
SELECT ragged_bincount(ids), ragged_bincount(ids, x), ragged_bincount(ids, x, 'axis=0'),
       ragged_bincount(ids, 'binary_output=true, maxlength=100') FROM numbers;
SELECT ragged_bincount(ragged_map(x, 'abs')), ragged_bincount(ragged_map(x, 'abs'), 'axis=0')
FROM ints;
SELECT ragged_bincount_agg(ids), ragged_bincount_agg(ids, x) FROM numbers GROUP BY x;
SELECT ragged_vocab(x), ragged_lookup(ragged_vocab(x, 'max_tokens=100'), y) FROM keys GROUP BY y, x;

-- Features
SELECT ragged_cross(x, few), ragged_cross_hashed(1000003, x, few),
       ragged_cross_hashed(0, few, few, few), ragged_cross_hashed(1 << 40, sparse, 'a'),
       ragged_hash(x, 1000), ragged_fingerprint(x) FROM keys;
SELECT ragged_bucketize(x, '[-50, -0.5, 0, 3, 80]'), ragged_bucketize(x, ragged_range(-99, 99))
FROM numbers;
SELECT ragged_embedding_bag(vectors, ids), ragged_embedding_bag(vectors, ids, y, 'combiner=sum'),
       ragged_embedding_bag(vectors, ids, y, 'combiner=sqrtn')
FROM (SELECT ids, y, ragged_to_tensor(ragged_gather(flat, cells)) AS vectors
      FROM floats CROSS JOIN (
          SELECT ragged_hash(ragged_range(ragged_range(300), ragged_range(width, 300 + width)), 2000)
                 AS cells
          FROM (SELECT 3 AS width UNION ALL SELECT 45)));

-- NumPy and TensorFlow files
SELECT ragged_to_npy(flat), ragged_from_npy(ragged_to_npy(flat)), ragged_to_example('x', deep),
       ragged_from_example(ragged_to_example('x', x, 'y', y), 'y') FROM tensors;
CREATE TABLE files AS
SELECT ragged_to_tfrecord(ragged_to_example('x', x), rowid) AS file FROM tensors;
SELECT file FROM files;
SELECT value FROM files, ragged_from_tfrecord(file);

-- Enough work to be shared, in the builds that have threads
PRAGMA threads = 3;
SELECT ragged_sort(x), ragged_bincount(x), ragged_hash(x, 1000), ragged_cross_hashed(1000, x, 'a')
FROM (SELECT ragged_hash(ragged_range(ragged_range(10000), ragged_range(40, 10040)), 5000) AS x);
