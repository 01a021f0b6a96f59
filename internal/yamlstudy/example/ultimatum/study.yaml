# The ultimatum game, from the side of the one who accepts or rejects.
# The items are model-written settings for the same game. docs/study-yaml.md describes every key.
version: 1
title: Accepting an unequal split

items: items.csv

factors:
  offer: [0, 1, 2, 3, 4, 5]        # {{.offer}}, of 10
  proposer: [person, lottery]      # {{.proposer}}

answer: {options: [Reject, Accept]}   # stored as 0 and 1

repetitions: 3

claims:
  rises: {slope: offer, planted: 3}
  forgives-chance: {factor: proposer, a: person, b: lottery, in: points, planted: 1.2}

labels: {offer: Offer (of 10), proposer: Split made by, person: a person, lottery: a lottery}
