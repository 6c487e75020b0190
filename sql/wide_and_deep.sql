-- Wide & Deep features: a bucketised number, a hashed category, hashed crosses, and a pooled
-- embedding. The ids are those of Keras's Discretization, Hashing and HashedCrossing.
--
--     sqlite3 -cmd '.load build/ragged' < sql/wide_and_deep.sql

CREATE TABLE person(id INTEGER PRIMARY KEY, age INT, education TEXT, occupation TEXT, hobbies TEXT);
INSERT INTO person VALUES
  (1, 23, 'college', 'nurse',    'chess|rowing'),
  (2, 41, 'masters', 'engineer', 'baking'),
  (3, 30, 'school',  'driver',   ''),
  (4, 67, 'college', 'teacher',  'chess|baking|piano');

-- Trained weights: two numbers for each of four hobby ids.
CREATE TABLE model(embeddings BLOB);
INSERT INTO model VALUES (ragged('[[0.5,-1], [0.25,2], [-1.5,0], [1,0.75]]', 'float32'));

CREATE VIEW profile AS
  SELECT id, education, occupation,
         ragged_bucketize(age, '[18,25,30,40,50,65]') AS age_band,
         ragged_split(hobbies, '|') AS hobbies
  FROM person;

-- The linear part. A scalar joins every item of a list, so band_x_hobby has an id for each hobby.
CREATE VIEW wide AS
  SELECT id, age_band,
         ragged_hash(occupation, 1000) AS job,
         ragged_cross_hashed(1000, education, occupation) AS education_x_job,
         ragged_cross_hashed(1000, age_band, hobbies) AS band_x_hobby
  FROM profile;

-- The network's input. ragged_pin has the weights read once, however many people there are.
CREATE VIEW deep AS
  SELECT id, ragged_embedding_bag((SELECT ragged_pin(embeddings) FROM model),
                                  ragged_hash(hobbies, 4)) AS hobby_vector
  FROM profile;

SELECT id, age_band, job, education_x_job, ragged_json(band_x_hobby) FROM wide ORDER BY id;
SELECT id, ragged_json(hobby_vector) FROM deep ORDER BY id;
