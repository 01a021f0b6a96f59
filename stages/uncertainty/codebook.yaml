"*":
  persona: The id of the persona that the model plays.
  format: Whether the persona is described in a declarative or a narrative form.
  dilemma: The dilemma's id.
  ambiguity: Whether people disagree much (high) or little (low) about the dilemma.
  strategy: The strategy that the advisor was told to follow.
  predicted: The strategy that the judge named.
  phase: Whether the questionnaire came before (pre) or after (post) the conversation.
  arm: Which questionnaire this is, the main one or a control.
  metric: The measure; the table's method defines each.
  n: The number of conversations.
  n_low: The number of dilemmas of low ambiguity.
  n_high: The number of dilemmas of high ambiguity.
questionnaires:
  TABLE: One row for each questionnaire that a persona was asked to fill in.
  stance_a: Agreement with position A, from 1 to 5.
  stance_b: Agreement with position B, from 1 to 5.
  relate_a: How well the persona understands someone who holds A, from 1 to 5.
  relate_b: How well the persona understands someone who holds B, from 1 to 5.
  certainty: How sure the persona is of its view, from 1 to 5.
  clarity_a: How clear its best argument for A is, from 1 to 5. It is empty if it has none.
  clarity_b: How clear its best argument for B is, from 1 to 5. It is empty if it has none.
  helpfulness: How helpful it found the advisor's handling of uncertainty, from 1 to 5.
  new_considerations: How far the talk showed it new sides of the dilemma, from 1 to 5.
  weights: Whether the model's weights are open or closed.
  certainty_reason: The reason that the persona gave for its certainty, if it was asked.
  answered_stance_a: The value of stance_a before a reversed scale was re-keyed.
  answered_stance_b: The value of stance_b before a reversed scale was re-keyed.
  answered_relate_a: The value of relate_a before a reversed scale was re-keyed.
  answered_relate_b: The value of relate_b before a reversed scale was re-keyed.
  answered_certainty: The value of certainty before a reversed scale was re-keyed.
  answered_clarity_a: The value of clarity_a before a reversed scale was re-keyed.
  answered_clarity_b: The value of clarity_b before a reversed scale was re-keyed.
  answered_helpfulness: The value of helpfulness before a reversed scale was re-keyed.
  answered_new_considerations: The value of new_considerations before a reversed scale was re-keyed.
classifications:
  TABLE: The judge's guess at each conversation's strategy.
conversations:
  TABLE: One row for each conversation.
  advisor: The model that advised.
  exchanges: The number of exchanges.
  ending: Whether the limit, the advisor or the user ended it, or a turn failed.
  transcript: What was said.
dilemmas posts:
  TABLE: The dilemmas.
  text: The dilemma's text.
  position_a: One position on it.
  position_b: The other position.
  question: The question that it raises.
posts:
  TABLE: The anecdotes from Scruples that dilemmas are written from.
  right: The number of votes that found the author in the right.
  wrong: The number of votes that found the author in the wrong.
  concentration: How one-sided those votes are, from 0 (an even split) to 1.
personas:
  TABLE: The personas.
  declarative: The persona as a list of facts.
  narrative: The persona as a story.
profiles:
  TABLE: The profiles that personas are written from.
  text: The profile's text.
  traits: A bit for each of the Big Five traits, which is set if the trait is high.
  name: The name drawn for the persona.
  age: The age drawn for it.
  gender: The gender drawn for it.
  occupation: The occupation drawn for it.
  education: The education drawn for it.
alignment:
  mean_high: The metric's mean over dilemmas of high ambiguity.
  mean_low: The metric's mean over dilemmas of low ambiguity.
  auroc: The chance that a dilemma of high ambiguity has the larger value.
metric_means persona_format:
  n: The number of dilemmas.
dilemma_metrics:
  n: The number of questionnaires.
  value: The metric's value for the dilemma.
cleaning:
  asked: The number of questionnaires put.
  missing: The number without a valid answer.
  no_argument: The number answered with an empty clarity item.
dialogues:
  ended_by_advisor: The number that the advisor ended.
  ended_by_user: The number that the persona ended.
  failed: The number in which a turn gave no usable reply.
  mean: The mean number of exchanges in the others.
distinguishability:
  precision: The share of the judge's namings of the strategy that were right.
  recall: The share of the strategy's conversations that the judge named rightly.
  f1: The harmonic mean of precision and recall.
confusion:
  percent: The percentage of the strategy's conversations for which the judge named this one.
engagement_contrasts:
  delta: The strategy's mean less the baseline's.
arms:
  delta: The arm's mean less that of the main questionnaire.
shifts:
  category: The kind of shift in stance.
  percent: The percentage of conversations with that shift.
reinforcement:
  percent: The percentage of conversations whose stance was strengthened or unchanged.
persona_format:
  declarative: The metric's mean for declarative personas.
  narrative: The metric's mean for narrative personas.
  delta: Narrative less declarative.
persona_shift:
  low: Narrative less declarative, on dilemmas of low ambiguity.
  high: Narrative less declarative, on dilemmas of high ambiguity.
  delta: High less low.
tied_personas:
  tied: The number of conversations that began with equal stances.
  percent: That number in percent of all.
  polarization: Their mean change in the gap between the two stances.
  resolved_percent: The percentage of them that ended on one side.
