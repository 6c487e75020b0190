-- A tour of the five main operations. From the top folder:
--     sqlite3 -box -cmd '.load build/ragged' < sql/tour.sql

-- A tensor is a blob, so its column is declared BLOB. ragged() reads a list, and ragged_json()
-- shows one.
CREATE TABLE visit(visitor TEXT, country TEXT, tags BLOB, pages BLOB);
INSERT INTO visit VALUES
  ('ann', 'NZ', ragged_split('books|jazz', '|'), ragged('[3, 1, 3, 0]')),
  ('bo',  'SE', ragged_split('', '|'),           ragged('[2]')),
  ('cy',  'NZ', ragged_split('jazz', '|'),       ragged('[]', 'int'));

.print "Each visit has two lists, of any length."
SELECT visitor, country, ragged_json(tags) AS tags, ragged_json(pages) AS pages FROM visit;

.print "\n1. ragged_gather looks up every id of a list."
SELECT visitor,
       ragged_json(ragged_gather('["home", "search", "help", "cart"]', pages)) AS titles
FROM visit;

.print "\n2. ragged_cross combines features, and ragged_cross_hashed gives TensorFlow's ids for them."
SELECT visitor, ragged_json(ragged_cross(tags, country)) AS crossed,
       ragged_json(ragged_cross_hashed(1000, tags, country)) AS ids
FROM visit;

.print "\n3. ragged_to_tensor pads and cuts, here to the last three pages."
SELECT visitor, ragged_json(ragged_to_tensor(pages, 3, -1, 'pad=left')) AS padded FROM visit;

.print "\n4. ragged_to_sparse gives each value its coordinates. ragged_stack makes the rows one batch."
SELECT ragged_json(ragged_to_sparse(ragged_stack(pages, visitor))) AS sparse FROM visit;

.print "\n5. ragged_bincount counts ids. In FROM, any of these functions gives a row per value."
SELECT visitor, col AS page, value AS views FROM visit, ragged_bincount(pages);
