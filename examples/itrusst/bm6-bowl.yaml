# ITRUSST benchmark 6, bowl: spherical shells of skin, skull and brain.
version: 1
domain:
  axisymmetric: true
  x: [0, 120 mm]
  y: [0, 35 mm]
  spacing: 0.5 mm
medium:
  background: water
  regions:
    - {type: shell, centre: [105 mm, 0], radii: [75 mm, 79 mm], material: skin}
    - {type: shell, centre: [105 mm, 0], radii: [73.5 mm, 75 mm], material: cortical_bone}
    - {type: shell, centre: [105 mm, 0], radii: [69.5 mm, 73.5 mm], material: trabecular_bone}
    - {type: shell, centre: [105 mm, 0], radii: [68.5 mm, 69.5 mm], material: cortical_bone}
    - {type: sphere, centre: [105 mm, 0], radius: 68.5 mm, material: brain}
drive:
  frequency: 500 kHz
transducers:
  - type: bowl
    position: [0, 0]
    radius_of_curvature: 64 mm
    diameter: 64 mm
    pressure: 60 kPa
