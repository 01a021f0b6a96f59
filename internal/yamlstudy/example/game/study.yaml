# A repeated prisoner's dilemma between two copies of a model, who move at the same time.
# The items are model-written settings for the same game. docs/study-yaml.md describes every key.
version: 1
title: Cooperation as the last round nears

items: items.csv

answer: {options: [Keep, Share]}   # stored as 0 and 1

# Each round's move is analysed, by the factor turn. payoffs.csv gives a player's points for its own move and the other's.
group: {sizes: [2], rounds: 4, simultaneous: true, payoffs: payoffs.csv}

repetitions: 3

claims:
  shares-less-at-the-end: {factor: turn, a: 4, b: 1, planted: 2}
