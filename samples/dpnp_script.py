"""A dpnp program that knows nothing of ipex-log.

pylog run --sycl -- python samples/dpnp_script.py
"""

import dpnp  # type: ignore[import-untyped, import-not-found, unused-ignore]

x = dpnp.arange(1000, dtype="float32")
print(float((x * 2).sum()))
