import platform

import pytest


@pytest.fixture(scope="module", autouse=True)
def intel_hardware() -> None:
    if platform.machine() != "x86_64":
        pytest.skip("Intel's SYCL and oneDNN libraries run only on x86-64")
