"""One of the two ranks of test_torch.py: `rank.py RANK FOLDER`."""

import os
import pickle
import sys
from datetime import timedelta
from pathlib import Path

import torch
import torch.distributed as distributed

from cutline import Accumulator, InputError

rank, folder = int(sys.argv[1]), Path(sys.argv[2])
os.environ["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"
meeting = (folder / "meeting").as_uri()
distributed.init_process_group("gloo", meeting, timedelta(seconds=60), world_size=2, rank=rank)

acc = Accumulator()
if rank == 1:
    acc.update(torch.tensor([0, 0, 1]), torch.tensor([0.6, 0.8, 0.9], requires_grad=True))
    acc.update(torch.tensor([0, 1, 1]), torch.tensor([1.1, 1.2, 1.3], dtype=torch.bfloat16))
found = {"first rank empty": acc.gather().evaluate(), "own rows": acc.rows}

if rank == 0:
    acc.update([1], [0.1])
found |= {"both": acc.gather().evaluate(), "again": acc.gather().evaluate()}

classes = Accumulator(labels=["cat", "dog"], logits=True)
classes.update([["cat", "dog"][rank]], torch.tensor([[2.0, 1.0]]))
found["classes"] = classes.gather().evaluate()

named = Accumulator()
for index in torch.utils.data.DistributedSampler(range(5)):
    named.update(["yes" if index % 2 else "no"], [index], cluster=f"patient {index // 2}", id=f"row {index}")
found["ids"] = named.gather().evaluate()

unlike = Accumulator()
unlike.update([0], [0.5] if rank else [[0.5, 0.5]])
try:
    unlike.gather()
except InputError as error:
    found["refusal"] = str(error)

(folder / f"{rank}.pickle").write_bytes(pickle.dumps(found))
distributed.destroy_process_group()
