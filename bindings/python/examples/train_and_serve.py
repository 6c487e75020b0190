"""Trains a Keras model from a SQL view, then serves one row through the same view.

pip install '.[apsw,tensorflow]'
python bindings/python/examples/train_and_serve.py
"""

import random
import tempfile
from pathlib import Path
from typing import Any

import apsw
import keras
import numpy as np
import sqlite_ragged

PIPELINE = """
CREATE TABLE person(id INTEGER PRIMARY KEY, age INT, hobbies TEXT, bought INT);
CREATE TABLE vocabulary(words BLOB);

-- Id 0 pads, and 1 stands for a hobby that training never saw.
CREATE VIEW features AS
  SELECT id, bought,
         ragged_to_tensor(ragged_lookup((SELECT ragged_pin(words) FROM vocabulary), hobbies,
                                        'offset=2, unknown=1'), 4) AS hobby,
         ragged_to_tensor(ragged_add(ragged_cross_hashed(
             255, ragged_bucketize(age, '[30,50]'), hobbies), 1), 4) AS age_x_hobby
  FROM (SELECT id, age, bought, ragged_split(hobbies, '|') AS hobbies FROM person);
"""
INPUTS = {"hobby": "int32[4]", "age_x_hobby": "int32[4]"}
HOBBIES = ["baking", "chess", "cycling", "piano", "rowing", "sewing"]


def open_database(path: Path | str) -> apsw.Connection:
    db = apsw.Connection(str(path))
    sqlite_ragged.load(db)
    db.execute(PIPELINE)
    return db


def made_up_people(count: int) -> list[tuple[int, int, str, bool]]:
    """Young cyclists buy, and so do older chess players."""
    rng, people = random.Random(0), []
    for number in range(count):
        age, hobbies = rng.randrange(18, 70), rng.sample(HOBBIES, rng.randrange(5))
        bought = ("cycling" if age < 50 else "chess") in hobbies
        people.append((number, age, "|".join(hobbies), bought))
    return people


def make_model() -> Any:
    inputs = {name: keras.Input((4,), dtype="int32", name=name) for name in INPUTS}
    bags = [keras.ops.sum(keras.layers.Embedding(256, 4)(ids), axis=1) for ids in inputs.values()]
    score = keras.layers.Dense(1, "sigmoid")(keras.layers.Concatenate()(bags))
    model = keras.Model(inputs, score)
    model.compile(keras.optimizers.Adam(0.05), "binary_crossentropy", metrics=["accuracy"])
    return model


def main(path: Path) -> float:
    keras.utils.set_random_seed(0)
    people = made_up_people(4000)
    db = open_database(path)
    with db:
        db.executemany("INSERT INTO person VALUES (?, ?, ?, ?)", people)
        db.execute(
            "INSERT INTO vocabulary SELECT ragged_vocab(ragged_split(hobbies, '|')) FROM person"
        )

    query = "SELECT hobby, age_x_hobby, bought FROM features ORDER BY id"
    dataset = sqlite_ragged.tensorflow_dataset(path, query, batch_size=128, dtypes=INPUTS)
    dataset = dataset.map(lambda batch: ({name: batch[name] for name in INPUTS}, batch["bought"]))
    model = make_model()
    history = model.fit(dataset.repeat(3), shuffle=False, verbose=0, steps_per_epoch=96).history
    accuracy = float(model.evaluate(dataset, steps=32, verbose=0)[1])
    print(f"loss {history['loss'][-1]:.3f}, accuracy {accuracy:.3f}")

    # The device has the view and the vocabulary, and none of the training data.
    device = open_database(":memory:")
    device.executemany("INSERT INTO vocabulary VALUES (?)", db.execute("SELECT * FROM vocabulary"))
    number, age, hobbies, _ = people[7]
    device.execute("INSERT INTO person(id, age, hobbies) VALUES (?, ?, ?)", (number, age, hobbies))
    (served,) = sqlite_ragged.batches(
        device, "SELECT hobby, age_x_hobby FROM features", dtypes=INPUTS
    )

    trained, _ = next(iter(dataset))
    for name in INPUTS:
        np.testing.assert_array_equal(served[name][0], trained[name][number])
        print(f"{name}: {served[name][0]} in serving and in training")
    print(f"age {age}, {hobbies}: buys with probability {float(model(served)[0, 0]):.3f}")
    return accuracy


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder, "people.db"))
