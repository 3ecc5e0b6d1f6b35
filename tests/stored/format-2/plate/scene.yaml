version: 1
domain: {x: [0, 8 mm], y: [0, 1 mm], pml: 6}
medium:
  materials: {plate: {speed: 2800, density: 1850}}
  regions: [{type: layer, from: 4 mm, to: 6 mm, material: plate}]
drive: {frequency: 500 kHz, cycles: 3}
transducers: [{type: point, position: [1 mm, 0.5 mm], pressure: 50 kPa}]
