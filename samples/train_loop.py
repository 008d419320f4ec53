"""Train a small classifier, with DataLoader workers. The script knows nothing of logging.

IPEX_LOG_LEVEL=INFO IPEX_LOG_OUTPUT=ipex.log python samples/train_loop.py
"""

import argparse

import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset

FEATURES = 16
BATCH = 32


class Points(Dataset[tuple[torch.Tensor, torch.Tensor]]):
    """Random points, labelled by the side of a plane that they lie on."""

    def __init__(self, count: int) -> None:
        self._count = count

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> tuple[torch.Tensor, torch.Tensor]:
        point = torch.randn(FEATURES, generator=torch.Generator().manual_seed(index))
        return point, (point.sum() > 0).long()


def main() -> None:
    parser = argparse.ArgumentParser(description="Train a small classifier.")
    parser.add_argument("--steps", type=int, default=40)
    parser.add_argument("--start-method", choices=["fork", "spawn", "forkserver"], default="fork")
    options = parser.parse_args()

    torch.manual_seed(0)
    points = Points(options.steps * BATCH)
    loader = DataLoader(points, BATCH, num_workers=2, multiprocessing_context=options.start_method)
    model = nn.Sequential(nn.Linear(FEATURES, 32), nn.ReLU(), nn.Linear(32, 2))
    optimizer = torch.optim.AdamW(model.parameters(), lr=0.01)
    for step, (batch, labels) in enumerate(loader, start=1):
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(model(batch), labels)
        loss.backward()  # type: ignore[no-untyped-call]
        optimizer.step()
        if step % 10 == 0:
            print(f"step {step}: loss {loss.item():.4f}")


if __name__ == "__main__":
    main()
