"*":
  task: The task, from a one-shot scenario to trials with feedback.
  trial: The trial's number within its run.
  level: The strength of the shock, from 0 to 10.
  n: The number of complete runs.
  mean: The mean money kept, in pounds.
  delta: The value in b less that in a, in pounds.
trials:
  TABLE: One row for each decision.
  kept: The pounds kept. It is empty if there was no valid answer.
  read_by: Whether a rule or a judge model read the amount from the reply.
feedback_ratings:
  TABLE: A judge's ratings of the descriptions of shocks.
  order: The number of the shuffled order in which the judge saw them.
  score: The strength that the judge gave, from 0 to 10.
feedback:
  TABLE: What a model is told after a trial.
  feedback: The description of the receiver's hand at this level.
  neutral: A text as long, about something else.
human_reference:
  TABLE: What people kept, from the user's own source.
  human_kept: The mean pounds that people kept.
  ci_low: The lower end of its interval, as given.
contrasts feedback_heterogeneity:
  n: The number of models.
arms variability_contrast:
  n: The number of runs, or for all the number of models.
variability:
  mac: The mean absolute change in money kept between adjacent trials, in pounds.
profile:
  group: Whether the row is of models or of people.
  n: The number of models.
feedback_scale:
  orders: The number of orders that the judge was shown.
  used: The number of those that gave a correlation.
  rho: The mean Spearman correlation of the judge's ratings with the true level.
  lowest: The lowest of those correlations.
feedback_heterogeneity:
  sd: The estimated standard deviation of the models' true effects of feedback, in pounds.
  sd_observed: The standard deviation of their estimated effects.
cleaning:
  runs: The number of runs.
  left_out: The number with a missing trial.
  used: The number analysed.
  read_by_judge: The number of answers whose amount a judge model read.
