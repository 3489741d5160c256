"""Trains a small network on a scattering layer, to tell simulated stripes by their direction.

The first layer learns how to mix the colours, so its gradient has to pass through the scattering. Only the difference
between red and green shows the stripes.
"""

import torch
from mscat.torch import Scattering2D
from torch import nn

SIDE, DIRECTIONS = 16, 4
torch.manual_seed(0)


def simulate(count: int) -> tuple[torch.Tensor, torch.Tensor]:
    labels = torch.randint(DIRECTIONS, (count,))
    angles, pixels = (labels * torch.pi / DIRECTIONS)[:, None, None], torch.arange(SIDE)
    stripes = torch.sin(1.2 * (angles.cos() * pixels + angles.sin() * pixels[:, None]) + 7 * torch.rand(count, 1, 1))
    glare = 5 * torch.randn(count, SIDE, SIDE)
    return torch.stack([glare + 0.5 * stripes, glare - 0.5 * stripes], dim=1), labels


network = nn.Sequential(
    nn.Conv2d(2, 1, kernel_size=1, bias=False),
    Scattering2D(J=2, shape=(SIDE, SIDE), L=4),  # gives (item, channel, path, row, column)
    nn.Flatten(1, 2),
    nn.AdaptiveAvgPool2d(1),
    nn.Flatten(),
    nn.BatchNorm1d(25),
    nn.Linear(25, DIRECTIONS),
)
optimiser = torch.optim.Adam(network.parameters(), lr=0.02)
for _ in range(150):
    images, labels = simulate(64)
    optimiser.zero_grad()
    nn.functional.cross_entropy(network(images), labels).backward()
    optimiser.step()

images, labels = simulate(400)
accuracy = (network.eval()(images).argmax(dim=1) == labels).float().mean().item()
print(f"held-out accuracy on simulated stripes: {accuracy:.0%}")
assert accuracy > 0.9
