import platform
import sys
from pathlib import Path

import pytest

from support import cpp


@pytest.fixture(scope="module", autouse=True)
def intel_hardware() -> None:
    if platform.machine() != "x86_64":
        pytest.skip("Intel's SYCL and oneDNN libraries run only on x86-64")


@pytest.fixture(scope="session")
def posing_as(tmp_path_factory):
    """Gives the variables under which the CPU device poses as another; see posing_layer.cpp."""
    layer = tmp_path_factory.mktemp("layer") / "posing_layer.so"

    def variables(pose):
        if not layer.exists():
            options = ("-shared", "-fPIC", f"-isystem{sys.prefix}/include")
            cpp.build(Path(__file__).with_name("posing_layer.cpp"), layer, *options, link=False)
        return {"OPENCL_LAYERS": layer, "POSE": pose}

    return variables
