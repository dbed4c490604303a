import pytest

from _chartbench.errors import InputError

pytestmark = pytest.mark.model


@pytest.fixture
def machine(monkeypatch):
    """Gives `choose_device` on a machine whose cards work or not, and whose driver starts or not."""
    import torch

    from _chartbench.runners.models.hf.hardware import choose_device

    def with_cards(*working, driver=True):
        def ones(size, device):
            if not working[torch.device(device).index or 0]:
                raise RuntimeError("CUDA error: no kernel image is available\nMore lines.")
            return torch.tensor([1])

        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(working))
        monkeypatch.setattr(torch.cuda, "is_available", lambda: driver)
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
        monkeypatch.setattr(torch, "ones", ones)
        return choose_device

    return with_cards


@pytest.mark.parametrize(
    ("cards", "device"),
    [((), "cpu"), ((True,), "cuda"), ((True, True), "auto"), ((False, True), "cuda:1"), ((False,), "cpu")],
)
def test_only_a_working_gpu_is_chosen(machine, capsys, cards, device):
    assert machine(*cards)(None) == device
    assert ("no kernel image" in capsys.readouterr().err) == (False in cards)


def test_cards_with_too_old_a_driver_are_passed_over_with_a_notice(machine, capsys):
    assert machine(True, True, driver=False)("auto") == "cpu"
    assert "CUDA does not start" in capsys.readouterr().err


def test_a_named_gpu_that_does_not_start_is_bad_input(machine):
    with pytest.raises(InputError, match=r"cannot use cuda: CUDA does not start.*device='cpu'"):
        machine(True, driver=False)("cuda")
