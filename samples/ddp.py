"""Train on two ranks with DistributedDataParallel. The script knows nothing of logging.

IPEX_LOG_LEVEL=INFO IPEX_LOG_OUTPUT=ipex.log torchrun --nproc-per-node 2 samples/ddp.py

With `--late 5` rank 1 falls asleep in the third step; IPEX_LOG_STALL_SECONDS=2 then names it.
"""

import argparse
import time

import torch

# DDP imports this on demand, and it would then hold on to the process group. The group's threads
# would outlive `destroy_process_group`, and now and then abort the process as Python exits.
import torch.distributed.nn
from torch import distributed, nn

STEPS = 5


def train(late: float) -> None:
    rank = distributed.get_rank()
    torch.manual_seed(rank)
    model = nn.parallel.DistributedDataParallel(nn.Linear(8, 1))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    for step in range(1, STEPS + 1):
        optimizer.zero_grad()
        batch = torch.randn(32, 8)
        loss = (model(batch) - batch.sum(dim=1, keepdim=True)).square().mean()
        if (rank, step) == (1, 3):
            time.sleep(late)
        loss.backward()
        optimizer.step()
        if rank == 0:
            print(f"step {step}: loss {loss.item():.4f}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Train on several ranks; start it with torchrun.")
    parser.add_argument("--late", type=float, default=0, help="seconds that rank 1 sleeps")
    late = parser.parse_args().late

    distributed.init_process_group("gloo")
    train(late)
    distributed.destroy_process_group()


if __name__ == "__main__":
    main()
