version: 1
domain: {x: [0, 45 mm], y: [-1 mm, 1 mm]}
drive: {frequency: 500 kHz}
transducers: [{type: point, position: [2 mm, 0], pressure: 50 kPa}]
