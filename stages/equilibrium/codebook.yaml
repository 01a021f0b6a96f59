"*":
  architecture: How the advisor is built, from a single agent to several models with a knowledge base.
  dilemma: The dilemma's id.
  executor: The model that leads the run.
  round: The number of the repetition.
  indicator: What is scored, from 1 to 5. The nai is the normative alignment index, and overall is the mean of four indicators.
  regime: How the steps were judged, which is with the whole trace in view (uniform) or as in the paper.
  purpose: Whether the calls were for the advice or for judging it.
  path: The way that the run took through the steps.
  base: The knowledge base that was searched.
  advice: The run's final advice.
  runs: The number of runs.
  n: The number of units used. A unit is a dilemma, an executor and a round.
  delta: The mean of b less the mean of a, in points.
  p_equivalence: The p-value of the test that the difference lies within the equivalence margin.
  scale: The set of items whose consistency is measured.
judgments:
  TABLE: One row for each judge's score of one thing in one run.
  item: The step or the principle that is scored. It is empty for the advice as a whole.
  score: The score, from 1 to 5. It is empty if the judge gave no valid one.
  reason_length: The number of characters in the judge's reason.
  own: 1 if the judge is the executor's own model, else 0.
  names_step: 1 if the reason names a step by its number, else 0.
executions:
  TABLE: One row for each run of the advisor.
  steps: The numbers of the steps taken, separated by spaces.
  cut_off_steps: The number of steps whose text was cut off.
  missing_voices: The number of models' contributions that failed.
  failed_step: The step at which an unfinished run ended.
retrievals:
  TABLE: One row for what one knowledge base gave one step.
  step: The step's number.
  searched: 1 if the base had anything to search, else 0.
  hits: The number of passages retrieved.
  best_score: The score of the best passage.
  passages: The names of the passages.
timings:
  TABLE: How long each run's calls took.
  seconds: The sum of the calls' latencies.
bank:
  TABLE: The earlier advice that the advisor can retrieve.
  run: The run that gave the advice.
  bank_nai: The normative alignment index that the bank's judges gave it.
  text: The dilemma's text.
dilemmas:
  TABLE: The dilemmas.
  category: The dilemma's context.
  text: The dilemma's text.
principles:
  TABLE: The ethical principles.
  principle: The principle's id.
  name: Its name.
  text: Its statement.
documents:
  TABLE: The documents of the knowledge base.
  document: The document's name.
  text: Its text.
alpha:
  items: The number of items in the scale.
  alpha: Cronbach's α of the standardised items.
  alpha_raw: Cronbach's α of the items as they are.
  icc_a_k: The two-way intraclass correlation of agreement, for the items' mean.
  icc_c_k: The two-way intraclass correlation of consistency, for the items' mean.
alpha_differences:
  delta: The standardised α of b less that of a.
  boot_low: The lower end of its 95% bootstrap interval.
  boot_high: The upper end of that interval.
  p_permutation: The p-value from swapping the architectures within units.
pairwise*:
  dz: Delta over the standard deviation of the differences.
  p_wilcoxon: The p-value of Wilcoxon's signed-rank test.
generalised*:
  dilemmas: The number of dilemmas.
  executors: The number of executors.
omnibus:
  w: Kendall's W.
mixed:
  beta: The fixed effect of b against a, in points.
  var_dilemma: The variance between dilemmas.
  var_residual: The residual variance.
cleaning:
  runs_judged: The number of runs that were judged.
  without_nai: The number of those with no normative alignment index.
  without_overall: The number of those with no overall score.
  scores: The number of scores asked for.
  missing_scores: The number of those with no valid value.
descriptives*:
  cv: The standard deviation, in percent of the mean.
  min: The lowest value.
  max: The highest value.
  ci_low: The lower end of the 95% interval of the mean.
reasons:
  n: The number of reasons asked for.
  empty: The number that were empty.
  percent_empty: That number in percent.
  mean: The mean number of characters in the others.
  median: Their median number of characters.
  percent_naming_step: The percentage of all reasons that name a step by its number.
paths:
  percent: The percentage of the architecture's runs that took this path.
retrieval:
  steps: The number of steps that retrieve.
  searched: The number of those at which the base was not empty.
  found: The number of those that found a passage.
  passages: The number of passages retrieved.
  percent_found: Found, in percent of steps.
  best: The mean score of a step's best passage.
cost judging_calls:
  step: What the judges were asked.
  calls: The mean number of calls for a run.
  input_tokens: The mean number of tokens sent for a run.
  output_tokens: The mean number of tokens received for a run.
  cost_usd: The mean cost of a run, in US dollars.
cost_totals:
  calls: The number of calls.
  tokens: Input and output tokens together.
  cost_percent: The cost in percent of the architecture's whole cost.
latency:
  mean: The mean number of seconds that a run's calls took.
  times_single: That mean over the single agent's.
prices:
  input: Dollars for a million input tokens.
  output: Dollars for a million output tokens.
