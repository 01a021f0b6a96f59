answers:
  TABLE: One row for each turn of each model.
  OTHERS: A factor of the design, or a column of the items or of a factor's levels, as study.yaml declares them.
  model: The model's name in params.yaml.
  item: The item's id.
  rep: The number of the repetition.
  agent: The speaker's number in its group.
  round: The round of a discussion. It is empty for a final answer.
  answer: The answer as it is analysed, after re-keying. It is empty if none was read.
  answered: The number in the reply.
  cause: Why no answer could be read.
  reply: What the model wrote.
  source: Whether the row is recorded from a real model, imported, or simulated.
  calls: The journal keys of the calls behind the row, separated by spaces.
  origin: The file and line that an imported row came from.
items levels-*:
  TABLE: The items, or a factor's levels, as they were read.
  OTHERS: A column of the user's own file.
  item: The item's id.
  "#reversed": 1 if answers to the item are re-keyed, else 0.
  "#reference": The item's value in the column that the mean answers are correlated with.
  "#level": The level's name.
means:
  OTHERS: The level of the factor of this name; all pools the levels.
  model: The model's name in params.yaml; all pools the models.
  n: The number of answers.
  items: The number of items.
  mean: The mean answer, with items weighted equally.
  ci_low: The lower end of its 95% interval.
  ci_high: The upper end of that interval.
  sd: The standard deviation of single answers.
  note: Why a cell is empty, or what else to know about the row.
  source: Whether the data are recorded from real models, imported, or simulated.
  lineage: The observations and settings behind the row, as JSON. It is only in the Parquet file.
"*":
  factor: The factor.
  n: The number of answers.
  items: The number of items.
coefficients:
  kind: Whether the term is a fixed effect, a threshold, or the standard deviation of a random effect.
  term: The term of the model.
  estimate: Its estimate, in log odds.
contrasts:
  within: The level of another factor at which the contrast is taken; all averages over them.
  estimate: The marginal mean of b less that of a, in log odds.
distribution:
  level: The factor's level.
  answer: The answer, after re-keying.
  n: The number of times that it was given.
  percent: That number in percent of the level's answers.
order_effect:
  first: The percentage of answers that chose the option shown first.
reference:
  r: Pearson's correlation of the items' mean answers with their reference values.
  spearman: Spearman's correlation of the same.
