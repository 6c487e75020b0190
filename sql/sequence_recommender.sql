-- A sequence recommender's input: for each event, the items that the same user had seen before it,
-- padded on the left as by Keras's pad_sequences, with a mask.
--
--     sqlite3 -cmd '.load build/ragged' < sql/sequence_recommender.sql

-- Items count from 1, so that 0 can pad.
CREATE TABLE event(id INTEGER PRIMARY KEY, user INT, time INT, item INT);
INSERT INTO event VALUES
  (1, 1, 100, 3), (2, 2, 105, 2), (3, 1, 110, 1), (4, 1, 120, 4),
  (5, 1, 120, 2), (6, 2, 125, 4), (7, 1, 130, 5);

CREATE TABLE item(id INTEGER PRIMARY KEY, genres TEXT);
INSERT INTO item VALUES
  (0, ''), (1, 'drama'), (2, 'comedy|crime'), (3, 'horror'), (4, 'comedy'), (5, 'drama|war');

-- The last three items from strictly earlier times: events 4 and 5 do not see each other.
CREATE VIEW history AS
  SELECT id, item AS label,
         ragged_history(item, time, 3) OVER (PARTITION BY user ORDER BY time, id) AS items
  FROM event;

-- One tensor, whose row i is the genres of item i.
CREATE VIEW catalogue AS
  SELECT ragged_stack(ragged_split(genres, '|'), id) AS genres FROM item;

CREATE VIEW example AS
  SELECT id, label,
         ragged_to_tensor(items, 3, 0, 'pad=left') AS padded,
         ragged_to_mask(items, 3, 'pad=left') AS mask,
         ragged_gather((SELECT ragged_pin(genres) FROM catalogue), items) AS genres
  FROM history;

SELECT id, ragged_json(padded), ragged_json(mask), ragged_json(genres), label
FROM example ORDER BY id;

-- The whole training batch as one [7, 3] tensor.
SELECT ragged_json(ragged_stack(padded, id)) FROM example;
