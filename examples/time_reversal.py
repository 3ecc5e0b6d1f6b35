"""Photoacoustics: records the wave from an initial pressure on a ring, and plays it back to recover it.

Usage: SCRIPT [PICTURE]
"""

import sys

import insonify
import matplotlib.pyplot as plt
import numpy as np

SPACING = 0.1e-3
x, y = np.meshgrid(*2 * [np.arange(-70, 70) * SPACING], indexing="ij")
vessel = np.exp(-(((y - 1.5e-3 * np.sin(x / 1.2e-3)) / 0.25e-3) ** 2) - (x / 3.5e-3) ** 8)
tumour = np.exp(-((np.hypot(x + 1e-3, y - 2.5e-3) / 0.8e-3) ** 4))
p0 = 1e3 * vessel + 600 * tumour
radius = np.hypot(x, y)
ring = np.argwhere(abs(radius - 6.5e-3) < 0.75 * SPACING)

simulation = insonify.Simulation(
    spacing=SPACING,
    origin=(x.min(), y.min()),
    sound_speed=np.where(radius < 5e-3, 1580, 1500),
    dt=19e-9,
    record=["p", "p_final"],
    sensor_points=ring,
)
forward = simulation.run(p0=p0)
backward = simulation.run(p0=None, source_points=ring, source_p=forward["p"][:, ::-1], source_dirichlet=True)
recovered = backward["p_final"] * (radius < 6e-3)
print(f"Error: {100 * np.linalg.norm(recovered - p0) / np.linalg.norm(p0):.1f} %")

figure, (true, traces, found) = plt.subplots(1, 3, figsize=(13, 4), layout="constrained")
for panel, title, field in (true, "Initial pressure", p0), (found, "Time reversal", recovered):
    image = panel.pcolormesh(1e3 * forward["x"], 1e3 * forward["y"], field.T, vmin=0, vmax=1e3, cmap="magma")
    panel.set(title=title, xlabel="x (mm)", ylabel="y (mm)", aspect="equal")
angles = np.degrees(np.arctan2(y, x)[tuple(ring.T)])
order = np.argsort(angles)
traces.pcolormesh(1e6 * forward["t"], angles[order], forward["p"][order], cmap="RdBu_r", vmin=-300, vmax=300)
traces.set(title="On the ring", xlabel="Time (µs)", ylabel="Angle (°)")
figure.colorbar(image, label="Pressure (Pa)")
figure.savefig(sys.argv[1] if sys.argv[1:] else "time_reversal.png")
