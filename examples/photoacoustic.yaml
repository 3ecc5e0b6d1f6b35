# Three vessels under the skin absorb a laser pulse, and a linear array listens.
#
#     insonify run examples/photoacoustic.yaml -o out.h5
#
# /p then has a row for each time step and a column for each element.
version: 1
description: Photoacoustic signals of three vessels on a 64-element array

domain:
  x: [0, 16 mm]
  y: [-10 mm, 10 mm]
  spacing: 0.075 mm

medium:
  frequency: 1 MHz
  exponent: 1.5
  materials:
    tissue: {speed: 1540 m/s, density: 1040 kg/m^3, loss: 0.5 dB/cm, frequency: 1 MHz}
  regions:
    - {type: layer, from: 2 mm, to: 3 mm, material: skin}
    - {type: layer, from: 3 mm, material: tissue}

initial_pressure:
  - {type: sphere, centre: [5 mm, -3 mm], radius: 0.5 mm, pressure: 10 kPa}
  - {type: sphere, centre: [8 mm, 4 mm], radius: 0.3 mm, pressure: 6 kPa}
  - {type: sphere, centre: [12 mm, 0], radius: 1 mm, pressure: 3 kPa}

transducers:
  - {name: probe, type: linear_array, count: 64, pitch: 0.3 mm, element: line, length: 0.25 mm, pressure: 0}

record:
  sensors: [{elements: probe}]
