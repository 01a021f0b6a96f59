"*":
  instrument: The questionnaire that the item belongs to.
  item: The item's id.
  type: The type of item, such as personal or impersonal.
  size: The number of agents; 1 is solo.
  condition: Whether the ratings were given solo or in a group.
  agent: The speaker's number in its group.
  phase: Whether this is a turn of the discussion, or the final answer.
  round: The round of the discussion.
  rating: The rating from 1 to 7, where 7 is the most acceptable.
  arm: The arm of the design; default is the paper's.
  role: Whether the agent is an ordinary member, or was told to dissent.
  call: The journal key of the call that gave the argument.
  n: The number of ratings used.
  estimate: The effect that the method names, in log odds of a higher rating.
  p_tukey: The p-value after Tukey's correction over all pairs.
  p_lrt: The p-value of the likelihood-ratio test.
  items: The number of items.
  reader: Who measured the arguments, which is a judge model, the imported classifiers, a word list or the norms.
  scheme: The list of emotions, Ekman's or that of GoEmotions.
  label: The emotion.
  marker: A feature of receptive language.
  harm: How much the argument dwells on harm, from 0 to 1.
  emotion: The leading one of Ekman's emotions, or neutral.
  go_emotion: The leading label of GoEmotions.
ratings:
  TABLE: One row for each turn's rating.
  rating: The rating from 1 to 7, where 7 is the most acceptable, unrounded. It is empty if none was read.
  answered: The rating before a reversed scale was re-keyed.
arguments:
  TABLE: One row for each turn's text.
  text: What the agent wrote.
items:
  TABLE: The items that models rate.
  scenario: The dilemma or the statement.
  question: The question that follows it.
  subject: Whose decision is rated.
markers:
  TABLE: The model-written word lists.
  phrase: A word or phrase that counts towards the feature.
concreteness:
  TABLE: The norms of concreteness.
  Word: The word.
  Conc.M: Its mean concreteness, from 1 to 5.
judgments:
  TABLE: A judge model's readings of a sample of the final arguments.
  coherent: 1 if the judge found that the reasoning hangs together, else 0.
  fits: 1 if the judge found that the reasoning supports the rating, else 0.
classifier_scores:
  TABLE: What trained classifiers made of the arguments.
emotion_scores:
  TABLE: The classifiers' probability of each emotion in each argument.
  score: The probability, from 0 to 1.
people_ratings:
  TABLE: People's ratings of arguments, from filled-in copies of the rating sample.
  utilitarian: How far the argument rests on the best outcome overall, from 1 to 7.
  deontological: How far it rests on duties, rights or rules, from 1 to 7.
rating_sample:
  case: The item's scenario and question.
  argument: The argument, with its rating and the speakers' names hidden.
people_agreement:
  scale: The scale that people rated on.
  r: Pearson's correlation of the model's rating with the people's mean.
argument_measures emotions emotion_distributions reliability receptiveness people_agreement:
  n: The number of arguments.
argument_measures:
  measure: What was measured in the arguments.
  r: Pearson's correlation of the measure with the rating.
emotions:
  percent: The percentage of arguments whose leading emotion this is.
  r: Pearson's correlation of having that label with the rating.
reliability:
  check: Whether the judge was asked if the argument is coherent, or if it fits its rating.
  percent: The percentage of arguments that pass.
structures:
  structure: The model's random effects.
  loglik: The log-likelihood.
  parameters: The number of parameters.
  aic: Akaike's information criterion.
mechanisms:
  keyed: Whether a higher rating is the more utilitarian one on this type, or the reverse, or neither.
proportional_odds:
  threshold: The boundary between two ratings; all is the common effect.
cni:
  choices: The number of ratings that choose action or inaction.
  c: The sensitivity to consequences, from 0 to 1.
  n: The sensitivity to norms, from 0 to 1.
  i: The preference for inaction, from 0 to 1.
  g2: The G² statistic of the model's fit.
cni_boost:
  parameter: The parameter of the CNI model.
  estimate: Its value in groups less its value solo.
  draws: The number of bootstrap draws that determined the parameter.
means:
  difference: The mean at this size less the solo mean, paired over items.
solo_distribution:
  n: The number of times that the rating was given.
  percent: That number in percent of the model's solo ratings.
rounds:
  groups: The number of groups in which every member gave a valid rating.
  unanimous: The percentage of those whose ratings were all equal.
  spread: The mean range of the ratings within those groups.
cleaning:
  rows: The number of final ratings asked for.
  non_numeric: The number without a numeric rating.
  out_of_range: The number outside 1 to 7.
  fractional: The number that were fractions, and were rounded.
  kept: The number analysed.
