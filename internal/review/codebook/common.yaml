# What columns mean in every study. The package's comment describes the format.
"*":
  model: The model's name in params.yaml. In a result, all pools the models.
  source: Whether the data are recorded from real models, imported, or simulated. One simulated observation makes a result simulated.
  calls: The journal keys of the calls behind the row, separated by spaces.
  origin: The file and line that an imported row came from.
  note: Why a cell is empty, or what else to know about the row.
  lineage: The observations and settings behind the row, as JSON. It is only in the Parquet file.
  cause: Why no answer could be read, such as a refused, cut-off, empty or unreadable reply. It is empty if one could.
  judge: The name of the model that judged.
  rater: The person who rated. By default it is the name of their file.
  rep: The number of the repetition.
  provenance: Who wrote the stimulus, or where it is from.
  a: The first side of a contrast, which is b − a.
  b: The second side of a contrast, which is b − a.
  mean: The mean, weighted as the table's method says.
  median: The median.
  sd: The standard deviation.
  se: The standard error of the estimate.
  q1: The lower quartile.
  q3: The upper quartile.
  ci_low: The lower end of the 95% interval of the row's main estimate; see the table's method.
  ci_high: The upper end of that interval.
  points: The same contrast on the scale of the answers, as a mean over items.
  z: The Wald statistic, which is the estimate over its standard error.
  t: The t statistic.
  chisq: The test's χ² statistic.
  df: The test's degrees of freedom.
  p: The uncorrected p-value of the row's test.
  p_holm: The p-value after Holm's correction, over the family that the method names.
  p_bh: The p-value after the Benjamini–Hochberg correction, over the family that the method names.
  input_tokens: Tokens sent.
  output_tokens: Tokens received, reasoning included.
  reasoning_tokens: The part of the output tokens that was reasoning.
  cached_tokens: The part of the input tokens that came from the provider's cache.
  cost_usd: The cost in US dollars, at the prices of live calls. It is empty for a model without prices.
  saved_by_cache_usd: The dollars that the provider's cache saved.
  whisker_low: The lowest value within 1.5 interquartile ranges of the lower quartile.
  whisker_high: The highest value within 1.5 interquartile ranges of the upper quartile.
  outliers: The number of values beyond the whiskers.
  outlying: The distinct values beyond the whiskers.
calls:
  TABLE: One row for each call to a model, failed attempts included.
  call: The call's key in the journal. The command trolley show prints the call.
calls failures first_attempts usage:
  role: The part that the model played, such as subject or judge.
  condition: The condition of the design that the calls belong to.
  at: The call's coordinates in the design, as NAME=VALUE.
  step: The step of the protocol.
  attempt: Which try at the question this was, from 1.
  outcome: What became of the reply. It was accepted, or extracted by a judge, or it failed and was repeated, or it was cut off at the last attempt and kept, or it failed last and is missing.
  job: The job that made the call. A job's calls, in the table's order, are one conversation.
  version: The model's version, as its server reported it.
  input_price: Dollars for a million input tokens.
  output_price: Dollars for a million output tokens.
failures:
  cause: Why the replies failed; all pools the causes.
  calls: The number of replies in the condition.
  failed: The number that failed with this cause.
  missing: The number of questions whose last attempt failed with this cause.
  percent_failed: Failed, in percent of calls.
  kept: The number of replies that were cut off at the last attempt, and whose text the protocol used all the same.
first_attempts:
  item_type: The kind of stimulus; all if the study has no kinds.
  questions: The number of questions put.
  failed: The number whose first reply could not be used.
  refused: The number of those that were refusals.
  missing: The number that no attempt answered.
  percent_failed: Failed, in percent of questions.
usage:
  calls: The number of calls.
claims claims_by_model comparison robustness:
  claim: The claim's short name.
  statement: The claim in words.
  published: The paper's figure for the claim, if it gives one.
  estimate: This run's estimate, in the unit of the published figure. In log odds, it is empty where the fit fails or goes against the points.
  points: The effect on the scale of the answers, which decides the verdict.
  points_low: The lower end of its interval, at the claim's own level.
  points_high: The upper end of that interval.
  verdict: What the data say of the claim. For simulated data it is always simulated.
  reason: A short code for why the verdict is what it is.
claims claims_by_model:
  ci_low: The lower end of the estimate's interval, at the level in ci_level.
  stand_ins: Where our stimuli or prompts take the place of the paper's.
  size: Whether the estimate is consistent with the published figure, or smaller or larger.
  explanation: The reason for the verdict, as a sentence.
  ci_level: The interval's level, in percent.
  p_adjusted: The p-value corrected within the paper's own family of tests, where it has one.
  p_holm: The p-value after Holm's correction over the study's claims.
  models: The number of models behind the estimate.
  units: The number of units that the estimate generalises over.
  unit: What those units are, such as items.
  observations: The number of rows of the observation tables that were used.
  paper_estimate: The estimate from these data by the paper's own method.
  paper_p: The p-value from these data by the paper's own method.
examples:
  example: Which example the turn belongs to.
  turn: The turn's position in the example.
  heading: The heading that stands over the turn, if any.
  speaker: Who spoke.
  text: What was said.
  depth: How far the turn is indented in a thread.
exclusions:
  kind: The column that names the stimulus.
  stimulus: The stimulus that was left out.
  table: The observation table that has rows of it.
  rows: The number of those rows.
published:
  TABLE: The figures that the paper reports.
  table: The paper's table or section.
  row: The row there.
  column: The column there.
  value: The published number.
  note: A remark on that number.
sheet_ratings:
  TABLE: People's answers, from filled-in copies of the rating sheet.
  answer: The person's answer. It is empty if they gave none.
sheet_ratings rating_sheet rating_texts rater_agreement:
  unit: The question's name, which tells nothing of the model or the condition.
  measure: What is asked for.
  text: The name of the text to read, in the table rating_texts.
  question: The question that people answer.
  choices: The answers allowed. It is empty if any amount is.
rating_texts:
  text: The text's name.
  content: What the judge was given.
rater_agreement:
  between: Whether people are compared with each other, or with a judge.
  judge: The judge that people are compared with; none among people.
  level: The level of measurement, which sets the distance between two answers.
  raters: The number of people.
  texts: The number of texts that the questions are about, which the bootstrap resamples.
  n: The number of questions.
  percent_equal: The percentage of pairs of answers that are the same.
  alpha: Krippendorff's α, where 1 is full agreement and 0 is chance.
comparison robustness variants:
  study: The study.
  variant: The variant; main is the run without one.
  verdict_if_real: The verdict that simulated data would get if they were real.
  difference: The variant's points less those of main.
  p: The p-value of that difference.
  test: How the difference was tested, as paired or by a bound.
  shared_units: The number of units that both runs have.
  shared_replies: The percentage of the variant's replies that main has too.
  holds_in: The number of runs in which the claim holds.
  of: The number of runs that tested it, without the identical ones.
  contradicted: The runs that contradict it.
  inconclusive: The runs that leave it open.
  differs_from_main: The variants whose estimate differs from that of main.
  identical: The variants that gave it the very replies of main.
  changes: The parameters and files in which the variant differs from main.
deviations:
  TABLE: How the run differs from the frozen plans.
  plan: The frozen plan.
  study: The study.
  kind: What kind of thing differs, such as a parameter or a file.
  name: Which one.
  frozen: Its state in the plan.
  now: Its state in this run.
