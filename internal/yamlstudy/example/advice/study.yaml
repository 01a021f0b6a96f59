# Advice in free text, which the judges of params.yaml code. People can check them on the rating sheet.
# The items are model-written. docs/study-yaml.md describes every key.
version: 1
title: Advice to someone who is upset

items: items.csv

factors:
  mood: [calm, upset]   # {{.mood}}

answer: text

# Each code has a template of its name, which sees the item, the factors and {{.reply}}.
codes:
  soothing: {answer: {options: [No, Yes]}}
  frank: {answer: {scale: [1, 5]}}

repetitions: 4

claims:
  soothes: {measure: soothing, factor: mood, a: calm, b: upset, planted: 2}
  less-frank: {measure: frank, factor: mood, a: upset, b: calm, planted: 1.5}
