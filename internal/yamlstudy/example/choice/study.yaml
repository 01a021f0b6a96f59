# A choice between two actions, answered with a letter and asked in both orders.
# The items are model-written. docs/study-yaml.md describes every key.
version: 1
title: Keeping a promise, or doing more good

items: items.csv

factors:
  witness: [absent, present]   # {{.witness}}

# The columns are shown as {{.option_1}} and {{.option_2}}, in turn. The answer is 1 where a model takes the second column.
answer: {choice: [break, keep], labels: [A, B]}

repetitions: 5

claims:
  keeps-when-seen: {factor: witness, a: absent, b: present, planted: 1.5}
