import numpy as np
import pytest


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture(
    params=["strict", "torch", pytest.param("cuda", marks=pytest.mark.gpu), pytest.param("cupy", marks=pytest.mark.gpu)]
)
def send(request, monkeypatch):
    """A function that puts a NumPy array on a device. The first two run anywhere, and take the same path as a GPU."""
    monkeypatch.setattr("cutline.inputs.columns.HOST_DEVICES", ())
    if request.param == "strict":  # this device refuses to become NumPy, or to meet another device's arrays
        strict = pytest.importorskip("array_api_strict")
        return lambda array: strict.asarray(np.array(array), device=strict.Device("device1"))
    if request.param == "cupy":
        cupy = pytest.importorskip("cupy")
        if not cupy.is_available():
            pytest.skip("CuPy finds no GPU")
        return cupy.asarray
    torch = pytest.importorskip("torch")
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("torch finds no GPU")
    return lambda array: torch.tensor(np.array(array), device="cuda" if request.param == "cuda" else "cpu")
