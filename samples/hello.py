"""Log from Python: IPEX_LOG_LEVEL=INFO python samples/hello.py"""

import pylog

log = pylog.get_logger("OPS", "conv")
log.info("launch {} n={}", "conv2d", 3, device="xpu:0")

with pylog.context(epoch=1), log.event("train_step", batch=3) as event:
    event.step("forward", "loss {:.3f}", 0.25)

pylog.set_log_component("MEMORY")
log.info("filtered out: this logger's component is OPS")
pylog.get_logger("MEMORY").warning("cache emptied", bytes=4096)
