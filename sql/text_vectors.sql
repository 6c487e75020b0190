-- Text to ids, as Keras's TextVectorization(max_tokens=10, ngrams=2) gives them.
--
--     sqlite3 -cmd '.load build/ragged' < sql/text_vectors.sql

CREATE TABLE message(id INTEGER PRIMARY KEY, body TEXT);
INSERT INTO message VALUES
  (1, 'See you at noon!'),
  (2, 'FREE prize: call now, call NOW.'),
  (3, '...'),
  (4, 'I''ll call you, see you soon');

-- Words, and then pairs of words.
CREATE VIEW document AS
  SELECT id, ragged_ngrams(ragged_tokenize(body), 1, 2) AS terms FROM message;

-- Keras's adapt(). It keeps id 0 for padding and 1 for unknown terms, which leaves 8 of the 10.
-- To serve a model, store this as a table of the same name.
CREATE VIEW vocabulary AS
  SELECT ragged_vocab(terms, 'max_tokens=8') AS terms FROM document;

CREATE VIEW encoded AS
  SELECT id, ragged_lookup((SELECT ragged_pin(terms) FROM vocabulary), terms,
                           'offset=2, unknown=1') AS ids
  FROM document;

-- Keras's output_sequence_length=8, and its output_mode='count', which has no id for padding.
CREATE VIEW vector AS
  SELECT id, ragged_to_tensor(ids, 8) AS sequence,
         ragged_to_tensor(ragged_bincount(ragged_sub(ids, 1), 'minlength=9')) AS counts
  FROM encoded;

SELECT ragged_json(terms) FROM vocabulary;
SELECT id, ragged_json(sequence), ragged_json(counts) FROM vector ORDER BY id;
