# ITRUSST benchmark 5, bowl: a spherical shell of bone in water.
version: 1
domain:
  axisymmetric: true
  x: [0, 120 mm]
  y: [0, 35 mm]
  spacing: 0.5 mm
medium:
  background: water
  regions:
    - {type: shell, centre: [105 mm, 0], radii: [68.5 mm, 75 mm], material: cortical_bone}
drive:
  frequency: 500 kHz
transducers:
  - type: bowl
    position: [0, 0]
    radius_of_curvature: 64 mm
    diameter: 64 mm
    pressure: 60 kPa
