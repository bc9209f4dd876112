import pickle
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import cstereo

CHANGED = cstereo.Options(
    preset="accurate",
    backend="cpu",
    disparities=24,
    min_disparity=-3,
    roi=(1, 2, 150, 80),
    input_bits=10,
    threads=2,
    paths=8,
    p1=11,
    p2=70,
    uniqueness_percent=7,
    speckle_size=13,
    min_confidence=5,
    subpixel=False,
    left_right_check=False,
    median=False,
    fill_holes=True,
    temporal=True,
    engine="staged",
)


def test_every_option_arrives():
    for name, new, old in zip(CHANGED._fields, CHANGED, cstereo.Options()):
        _, _, of_matcher = cstereo._core.describe_option(name)
        assert (new != old) == of_matcher, name
    assert cstereo.Matcher(CHANGED).options == CHANGED


def test_the_options_in_force_are_settled():
    matcher = cstereo.Matcher(cstereo.Options(disparities=np.int64(48)))
    problem = cstereo.system_info().cuda_problem
    assert matcher.options.backend == ("cpu" if problem else "cuda")
    assert matcher.fallback_reason == problem
    assert matcher.options.disparities == 48 and matcher.options.p2 > 0


@pytest.mark.parametrize(
    "field, message",
    [
        ({"disparities": 900}, "disparities is 900, but must be 1 to 512"),
        ({"disparities": 2**32 + 64}, "32-bit integer"),
        ({"disparities": np.float32(64.5)}, "32-bit integer"),
        ({"disparities": None}, "disparities is None"),
        ({"preset": "quick"}, "fast, balanced or accurate"),
        ({"median": "no"}, "median is 'no', but must be True or False"),
        ({"roi": (1, 2, 3)}, "x, y, width, height"),
        ({"roi": "abcd"}, "x, y, width, height"),
    ],
)
def test_refuses_an_option(field, message):
    with pytest.raises(cstereo.OptionError, match=message):
        cstereo.Matcher(cstereo.Options(**field))


def test_refuses_other_things_as_options():
    with pytest.raises(TypeError, match="must be cstereo.Options"):
        cstereo.Matcher(64)


@pytest.mark.skipif(not cstereo.system_info().cuda_problem, reason="there is a GPU")
def test_says_why_there_is_no_gpu():
    with pytest.raises(cstereo.CudaError) as caught:
        cstereo.Matcher(cstereo.Options(backend="cuda"))
    assert cstereo.system_info().cuda_problem in str(caught.value)


def test_options_and_errors_cross_between_processes():
    with pytest.raises(ValueError) as caught:
        cstereo.Matcher(cstereo.Options(p1=-5))
    options, error = pickle.loads(pickle.dumps((CHANGED, caught.value)))
    assert options == CHANGED
    assert type(error) is cstereo.OptionError and "p1 is -5" in str(error)


def test_history_is_kept_until_it_is_reset(options, pair):
    noise = np.random.RandomState(3).randint(0, 90, pair[0].shape).astype(np.uint8)
    later = pair[0] // 2 + noise, pair[1] // 2
    matcher = cstereo.Matcher(options._replace(temporal=True))
    first = matcher.compute(*later)
    matcher.compute(later[0], pair[1] // 2 + noise)
    assert not np.array_equal(matcher.compute(*later), first)
    matcher.reset_history()
    assert np.array_equal(matcher.compute(*later), first)


def test_threads_share_a_matcher(options, pair):
    # Each change of size frees the working memory, which would be fatal under another thread.
    pairs = [(pair[0][:rows], pair[1][:rows]) for rows in (90, 40, 65, 20)]
    matcher = cstereo.Matcher(options)
    alone = [matcher.compute(*images) for images in pairs]
    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(lambda images: matcher.compute(*images), pairs * 25))
    assert all(map(np.array_equal, together, alone * 25))


def test_other_threads_run_during_a_match(options, pair):
    matcher = cstereo.Matcher(options)
    seen = []

    def match():
        for _ in range(2000):
            if not seen:
                matcher.compute(*pair)

    # With no switches by the clock, this thread runs only where the other lets go of the GIL.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread = threading.Thread(target=match)
        thread.start()
        while thread.is_alive():
            if matcher._lock.locked():
                seen.append(True)
            time.sleep(0.0001)
    finally:
        sys.setswitchinterval(interval)
    assert seen


def test_python_may_end_while_a_daemon_thread_matches():
    program = """
import sys, threading, time, numpy, cstereo
class SlowExit:
    def __del__(self, sleep=time.sleep): sleep(0.2)
def match(matcher, image):
    while True: matcher.compute(image, image)
matcher = cstereo.Matcher(cstereo.Options(backend="cpu"))
threading.Thread(target=match, args=(matcher, numpy.zeros((200, 300), "u1")), daemon=True).start()
time.sleep(0.1)
sys.modules["slow_exit"] = SlowExit()
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_the_memory_is_known_before_it_is_allocated(options):
    matcher = cstereo.Matcher(options)
    required = matcher.required_bytes(90, 40)
    assert matcher.working_bytes == 0
    image = np.ones((40, 90), np.uint8)
    matcher.compute(image, image)
    assert matcher.working_bytes == required > 0
