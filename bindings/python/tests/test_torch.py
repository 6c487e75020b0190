import pytest
import sqlite_ragged as sr

torch = pytest.importorskip("torch")


def test_embedding_bag_takes_values_and_offsets() -> None:
    blob = sr.from_list([[1, 2], [], [0]])
    values, offsets = sr.to_torch(blob)
    weights = torch.tensor([[1.0], [10.0], [100.0]])
    bag = torch.nn.EmbeddingBag.from_pretrained(weights, mode="sum", include_last_offset=True)
    assert bag(values, offsets).tolist() == [[110], [0], [1]]
    assert sr.from_torch(values, offsets) == blob


def test_jagged_tensors() -> None:
    blob = sr.from_list([[[1, 2], [3, 4]], [], [[5, 6]]], "float32")
    jagged = torch.nested.nested_tensor_from_jagged(*sr.to_torch(blob, "float32[][2]"))
    assert sr.from_torch(jagged) == blob
    with pytest.raises(ValueError, match="PyTorch has one ragged dimension"):
        sr.to_torch(blob)


def test_types_are_stable() -> None:
    for nested in ([[1], [2]], []):
        assert [part.dtype for part in sr.to_torch(sr.from_list(nested))] == [torch.int64] * 2


def test_dense_weights() -> None:
    weights = torch.tensor([[1.5, 2], [3, 4]], dtype=torch.bfloat16, requires_grad=True)
    assert sr.from_torch(weights.T) == sr.from_list([[1.5, 3], [2, 4]], "float32")
