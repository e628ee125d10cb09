import threading

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import scorecard_kit as sk
from scorecard_kit.core.process_settings import shared_by_threads
from scorecard_kit.core.threads import collected_in_parallel, one_blas_thread


def test_the_first_thread_makes_the_change_and_the_last_undoes_it():
    events, entered, may_leave = [], threading.Event(), threading.Event()

    @shared_by_threads
    def changed():
        events.append("made")
        yield
        events.append("undone")

    def other():
        with changed():
            entered.set()
            may_leave.wait()

    thread = threading.Thread(target=other)
    with changed():
        thread.start()
        entered.wait()
    assert events == ["made"]
    may_leave.set()
    thread.join()
    assert events == ["made", "undone"]
    with pytest.raises(KeyError), changed():
        raise KeyError
    assert events == ["made", "undone"] * 2


def test_develop_leaves_blas_as_it_found_it():
    def threads():
        return [each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"]

    sample = sk.simulated_sample(500)
    sk.develop(sample, solver="exact")
    with threadpool_limits(2, "blas"):
        before = threads()
        with one_blas_thread():
            assert min(threads()) == 1
        sk.develop(sample, solver="exact")
        with pytest.raises(sk.ScorecardError):
            sk.develop(sample, variables=["no such column"])
        assert threads() == before


def test_an_interrupt_while_results_are_added_up_leaves_blas_as_it_was():
    def interrupted(results):
        next(results)
        raise KeyboardInterrupt

    with threadpool_limits(2, "blas"):
        before = threadpool_info()
        with pytest.raises(KeyboardInterrupt) as kept_as_a_notebook_does:
            collected_in_parallel(interrupted, str, range(100), rows=10**6)
        assert kept_as_a_notebook_does.tb
        assert threadpool_info() == before
