# ITRUSST benchmark 1, bowl: water.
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
  - type: bowl
    position: [0, 0]
    radius_of_curvature: 64 mm
    diameter: 64 mm
    pressure: 60 kPa
