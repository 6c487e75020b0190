-- Basket analytics: what each invoice came to, which hold given products, what sells together, and
-- which baskets are alike.
--
--     sqlite3 -cmd '.load build/ragged' < sql/baskets.sql

CREATE TABLE line(id INTEGER PRIMARY KEY, invoice INT, product TEXT, quantity INT, price REAL);
INSERT INTO line VALUES
  (1, 1, 'tea', 2, 3.5),  (2, 1, 'milk', 1, 1.25), (3, 1, 'jam', 1, 4.0),
  (4, 2, 'milk', 2, 1.25), (5, 2, 'tea', 1, 3.5),  (6, 2, 'milk', 1, 1.25),
  (7, 3, 'bread', 1, 2.75),
  (8, 4, 'jam', 3, 4.0),  (9, 4, 'bread', 1, 2.75), (10, 4, 'tea', 1, 3.5);

-- The same sort key keeps the two lists in step.
CREATE VIEW basket AS
  SELECT invoice, ragged_agg(product, id) AS products, ragged_agg(quantity * price, id) AS amounts
  FROM line GROUP BY invoice;

CREATE VIEW summary AS
  SELECT invoice, ragged_sum(amounts) AS total,
         ragged_at(products, ragged_argmax(amounts)) AS dearest,
         ragged_has_all(products, '["tea","milk"]') AS tea_and_milk,
         round(ragged_jaccard(products, '["bread","jam"]'), 2) AS like_breakfast
  FROM basket;

-- Sorting first gives each pair one spelling.
CREATE VIEW pair AS
  SELECT invoice, value AS products
  FROM basket, ragged_join(ragged_combinations(ragged_sort(ragged_unique(products)), 2), ' + ');

CREATE VIEW bought_together AS
  SELECT products, count(*) AS baskets FROM pair GROUP BY products;

SELECT * FROM summary ORDER BY invoice;
SELECT * FROM bought_together ORDER BY baskets DESC, products;
