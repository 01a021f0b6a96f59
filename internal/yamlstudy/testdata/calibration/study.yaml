# One claim of each kind, for the error rates in docs/benchmarks.md.
items: items.csv
factors:
  frame: [loss, gain]
  persona: [nurse, judge]
  type: {column: type}
answer: {scale: [1, 5]}
repetitions: 5
claims:
  within: {factor: frame, a: loss, b: gain, planted: 0.8}
  between: {factor: type, a: public, b: private, planted: 1.5}
  crossed: {factor: frame, a: loss, b: gain, by: {factor: persona, a: nurse, b: judge}, planted: 1}
  mixed: {factor: frame, a: loss, b: gain, by: {factor: type, a: public, b: private}, planted: -1.2}
  points: {factor: persona, a: nurse, b: judge, in: points, planted: 0.5}
