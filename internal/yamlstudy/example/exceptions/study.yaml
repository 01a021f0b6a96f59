# When a rule may be broken, answered with Yes or No, beside the share of people who allow it.
# The items are model-written. docs/study-yaml.md describes every key.
version: 1
title: When a rule may be broken

items: items.csv

factors:
  reason: {column: reason}

# The answer is the probability of Yes, from one call. For a model that gives no probabilities, remove read.
answer: {options: [No, Yes], read: probabilities}

# The share of people who said Yes. These shares are MADE UP, and the column source says so.
# Every table that rests on them, the claims included, is marked as simulated. Put in real ones, or remove this and the last claim.
people: {column: people}

claims:
  need-excuses: {factor: reason, a: convenience, b: need, in: points, planted: 3}
  stricter-than-people: {factor: model, a: all, b: people, planted: 2}

labels: {reason: Reason for breaking the rule}
