# ITRUSST benchmark 1, piston: water.
version: 1
domain:
  axisymmetric: true
  x: [0, 120 mm]
  y: [0, 35 mm]
  spacing: 0.5 mm
medium:
  background: water
drive:
  frequency: 500 kHz
transducers:
  - type: piston
    position: [0, 0]
    diameter: 20 mm
    pressure: 60 kPa
