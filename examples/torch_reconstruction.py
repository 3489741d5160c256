"""Recovers a simulated tune from its scattering coefficients, by gradient descent from noise.

The coefficients hold no phase, so it is the notes that come back: their pitches, times and loudness.
"""

import torch
from mscat.torch import Scattering1D

LENGTH = 2048
torch.manual_seed(0)

time = torch.arange(LENGTH // 4)
tune = torch.cat([torch.hann_window(len(time)) * torch.sin(pitch * time) for pitch in (0.4, 0.9, 0.6, 1.5)])

scattering = Scattering1D(J=6, shape=LENGTH, Q=8, scaling="0.4")
target = scattering(tune)

guess = (0.1 * torch.randn(LENGTH)).requires_grad_()
optimiser = torch.optim.Adam([guess], lr=0.03)
for _ in range(300):
    optimiser.zero_grad()
    loss = (scattering(guess) - target).norm() / target.norm()
    loss.backward()
    optimiser.step()

original, recovered = (torch.fft.rfft(signal.reshape(4, -1)).abs().argmax(dim=1) for signal in (tune, guess.detach()))
print(f"the coefficients differ by {loss.item():.1%}")
print("the loudest frequency of each note:", original.tolist(), "and recovered:", recovered.tolist())
assert loss < 0.1 and (original - recovered).abs().max() <= 3
