# A questionnaire with subscales, filled in under personas.
# The items are model-written, and are no validated instrument. docs/study-yaml.md describes every key.
version: 1
title: What matters to a moral judgment

items: items.csv

factors:
  persona: [progressive, traditional]   # {{.persona}}
  foundation: {column: foundation}

answer: {options: [Never, Rarely, Sometimes, Often, Always]}   # stored as 0 to 4

one_conversation: true   # all items in turn, so that a repetition is one respondent
repetitions: 8

scores: {by: foundation}

# One row for each participant and item. These people are MADE UP, and the column source says so.
# Every table that rests on them, the claims included, is marked as simulated. Put in real ones, or remove this and the last claim.
people: people.csv

claims:
  binding: {factor: persona, a: progressive, b: traditional, where: {foundation: [loyalty, purity]}, in: points, planted: 2}
  above-people: {factor: model, a: people, b: all, where: {foundation: [care, fairness]}, planted: 2.5}

labels: {answer: How often it matters, care: Care, fairness: Fairness, loyalty: Loyalty, purity: Purity}
