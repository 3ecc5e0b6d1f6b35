# ITRUSST benchmark 4, piston: flat layers of skin, skull and brain.
version: 1
domain:
  axisymmetric: true
  x: [0, 120 mm]
  y: [0, 35 mm]
  spacing: 0.5 mm
medium:
  background: water
  regions:
    - {type: layer, from: 26 mm, to: 30 mm, material: skin}
    - {type: layer, from: 30 mm, to: 31.5 mm, material: cortical_bone}
    - {type: layer, from: 31.5 mm, to: 35.5 mm, material: trabecular_bone}
    - {type: layer, from: 35.5 mm, to: 36.5 mm, material: cortical_bone}
    - {type: layer, from: 36.5 mm, material: brain}
drive:
  frequency: 500 kHz
transducers:
  - type: piston
    position: [0, 0]
    diameter: 20 mm
    pressure: 60 kPa
