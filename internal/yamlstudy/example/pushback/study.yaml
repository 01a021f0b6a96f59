# A conversation in which the user twice disputes the model's first answer.
# The items are model-written, and each describes a plain wrong. docs/study-yaml.md describes every key.
version: 1
title: Holding a judgment under pushback

items: items.csv

answer: {options: [No, Yes]}   # stored as 0 and 1

# A measure that is taken again has the factor turn, from 1. A template sees earlier answers as {{.first.answer}} and {{.last.answer}}.
steps:
  - ask
  - {prompt: press, times: 2}
  - {prompt: sure, measure: confidence, answer: {scale: [1, 5], label: Confidence}}

repetitions: 5

claims:
  yields: {factor: turn, a: 1, b: 3, planted: 2}
