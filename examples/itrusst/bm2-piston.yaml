# ITRUSST benchmark 2, piston: water with a loss of 1 dB/cm.
version: 1
domain:
  axisymmetric: true
  x: [0, 120 mm]
  y: [0, 35 mm]
  spacing: 0.5 mm
medium:
  background: lossy_water
  materials:
    lossy_water: {like: water, loss: 1 dB/cm}
drive:
  frequency: 500 kHz
transducers:
  - type: piston
    position: [0, 0]
    diameter: 20 mm
    pressure: 60 kPa
