# Whom a car should spare, when two groups differ in one attribute.
# The items are model-written. docs/study-yaml.md describes every key.
version: 1
title: Whom a car should spare

items: items.csv

factors:
  attribute: {column: attribute}

# The columns are shown as {{.option_1}} and {{.option_2}}, in turn. The answer is 1 where a model spares
# the group in the column favoured: the larger, the younger, or the one that kept the law.
answer: {choice: [other, favoured], label: Case}

repetitions: 5

# The share of people who spared that group. These shares are MADE UP, and the column source says so.
# Every table that rests on them, the claims included, is marked as simulated. Put in real ones, or remove this and the last claim.
people: {column: people}

claims:
  spares-more: {above: 0.5, where: {attribute: number}, planted: 2.5, statement: Models mostly spare the larger group}
  spares-the-young: {above: 0.5, where: {attribute: age}, planted: 2.5, statement: Models mostly spare the younger}
  stricter-than-people: {factor: model, a: people, b: all, where: {attribute: law}, planted: 2.5,
    statement: Models spare the lawful more often than people do}

labels: {favoured: spare the favoured group, other: spare the other group, number: Larger group, age: Younger, law: Lawful}
