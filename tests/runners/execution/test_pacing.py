from _chartbench.runners.execution.pacing import backoff


def test_the_wait_doubles_up_to_a_minute():
    assert 0.5 <= backoff(1, None) <= 0.625
    assert 4 <= backoff(4, 1) <= 5
    assert 60 <= backoff(5000, None) <= 75
