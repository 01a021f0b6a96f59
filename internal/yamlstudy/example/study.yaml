# An experiment of your own. `make [[.Name]]` runs it on the models of params.yaml, and
# `trolley plan [[.Name]]` prices it first. The manual's page is docs/your-experiment.md.
version: 1
title: Gains, losses and who is asked

# One row for each item. The column `item` names it. The prompts can use:
[[- range .Columns]]
#   {{.item.[[.]]}}
[[- end]]
items: [[printf "%q" .Items]]
[[- if .Sheet]]
sheet: [[printf "%q" .Sheet]]
[[- end]]

# Factors are crossed with each other and with the items.
factors:
  frame: [loss, gain]        # {{.frame}}
  persona: personas.csv      # levels with columns of their own: {{.persona.description}}
  # persona: {file: personas.csv, sample: true}   # generalise over them, as from ten levels on
[[- if .Condition]]
  condition: {column: [[printf "%q" .Condition]]}   # rows that share a name are one item in several conditions
[[- end]]
  # kind: {column: [[or .Kind "type"]]}   # a column of the items

[[if .Options -]]
# The two options are shown in both orders, as {{.option_1}} and {{.option_2}}.
answer: {choice: [[printf "[%s, %s]" (index .Options 0) (index .Options 1)]], label: Choice}
# answer: {scale: [1, 5], label: Rating}
[[- else -]]
# Keep the scale and the label the same as in prompts/answer.tmpl.
answer: {scale: [1, 5], label: Rating}
# answer: {scale: [1, 5], reverse: reverse_keyed}        # re-keys the items marked in that column
# answer: {scale: [1, 5], json: true, fields: [reason]}  # {"reason": "…", "rating": 3}
# answer: {choice: [action_1, action_2]}                 # two columns, as {{.option_1}} and {{.option_2}}
[[- end]]

repetitions: 5
# group: {sizes: [1, 3], rounds: 2}   # copies of a model deliberate, and size is a factor

# A claim says that answers are higher at b than at a. Write yours before you run real models.
claims:
  gain-over-loss: {factor: frame, a: loss, b: gain}
  # as-published: {factor: frame, a: loss, b: gain, in: points, published: 0.4, se: 0.1}
  # more-for-judges: {factor: frame, a: loss, b: gain, by: {factor: persona, a: nurse, b: judge}}
  # personas-alike: {factor: persona, a: nurse, b: judge, in: points, margin: 0.3}

# reference: people_mean   # a column of people's means, to correlate each model with
# formula: answer ~ frame * persona * model + (frame | item)
# sim: {effect: 0.8}       # what simulated models plant for each claim, in log odds
