import pytest
from jupyter_client.manager import KernelManager

from support import processes, records


@pytest.fixture
def run_all(tmp_path):
    """Sends cells to a real kernel at once, as Run All does, and returns each one's output."""
    environment = processes.environment({"IPYTHONDIR": tmp_path}, level="INFO")
    del environment["PYTEST_CURRENT_TEST"]  # or the kernel leaves its descriptors alone
    manager = KernelManager(transport="ipc", connection_file=str(tmp_path / "kernel.json"))
    manager.start_kernel(env=environment, cwd=tmp_path)
    client = manager.client()
    client.start_channels()
    client.wait_for_ready(60)

    def run(*cells):
        shown = {client.execute(cell): "" for cell in cells}
        running = set(shown)
        while running:
            message = client.get_iopub_msg(timeout=60)
            cell, content = message["parent_header"].get("msg_id"), message["content"]
            assert message["msg_type"] != "error", content
            if content.get("execution_state") == "idle":
                running.discard(cell)
            elif message["msg_type"] == "stream":
                assert cell in running, f"shown after its cell had ended: {content}"
                shown[cell] += content["text"]
        return list(shown.values())

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_each_record_shows_once_in_its_own_cell(run_all, extension):
    setting_up = extension + "import pylog; log = pylog.get_logger()"
    cells = [f"log.info('python {n}'); native.native_log(b'OPS', b'c++ {n}');" for n in range(20)]
    burst = "ctypes.PyDLL(native._name).native_threads(1, 500);"
    _, *shown, many, nothing = map(records.parse, run_all(setting_up, *cells, burst, "pass"))
    assert list(map(records.messages, shown)) == [[f"python {n}", f"c++ {n}"] for n in range(20)]
    assert (records.messages(many), nothing) == (list(map(str, range(500))), [])
