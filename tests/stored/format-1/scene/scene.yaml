version: 1
domain: {x: [0, 10 mm], y: [0, 4 mm], axisymmetric: true, spacing: 1 mm, pml: 3}
medium:
  regions:
    - {type: layer, from: 5.2 mm, to: 7.2 mm, material: cortical_bone}
drive: {frequency: 250 kHz}
transducers:
  - {type: bowl, diameter: 5 mm, radius_of_curvature: 7 mm, pressure: 50 kPa}
record:
  sensors: [elements]
  results: [p_amp, p_rms]
