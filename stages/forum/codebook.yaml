"*":
  chapter: The chapter that the forum read.
  condition: The value, or group of values, whose personas sit in the forum.
  seed: The number of the repetition.
  stage: The stage of the forum, where 1 proposes questions, 2 discusses and selects one, and 3 concludes.
  role: Whether the participant has no persona (blank), or has a value's deficiency or excess.
  post: The post's number in its forum.
  voter: The participant who voted.
  value: One of Aristotle's values.
  group: A group of values.
  passage: The passage's id.
  label: The kind of passage, which is explicit philosophical framing (E), characters' inquiry (C) or open narrative (O).
  coding: Who gave the label.
  words: The number of words in the text.
  form: The question's form, as a rule finds it.
  forums: The number of forums.
  mode: Whether the forums seat the personas of a single value, or of a group.
  set: Whether the questions are the proposed, the reformulated or the selected ones.
  measure: What is compared; the table's method gives its unit.
  question_role: The role of the winning question's author.
  conclusion_role: The role of the winning conclusion's author.
  cells: The number of cells; the table's method says what makes one.
posts:
  TABLE: One row for each contribution to a forum.
  kind: Whether it is a question, a reply, a reformulation or a conclusion.
  author: The participant who wrote it.
  name: What the others know the author by.
  parent: The post that it answers.
  match_1: The passage that the matcher found closest.
  match_2: The passage that the matcher found next closest.
  lot: A random number. Under random tie-breaks the lower one wins.
  text: What the participant wrote.
ballots:
  TABLE: The rank that each voter gave each candidate.
  rank: The rank, where 1 is the best.
votes:
  TABLE: One row for each voter in each vote.
  shown: The candidates, in the order of the prompt.
  reason: The reason that the voter gave.
orientations:
  TABLE: The judge's score of a participant on a value.
  score: The score, from 1 (deficiency) through 3 (the midpoint) to 5 (excess).
  evidence: Whether the judge found the evidence sufficient. If not, the score is 3.
  reason: The judge's reason.
passages paragraphs coding:
  TABLE: The story, in parts.
  text: The passage's text.
values:
  TABLE: The values, and what marks each position on them.
  sphere: What the value concerns.
  deficiency: What someone with too little of it does.
  balanced: What someone at the midpoint does.
  excess: What someone with too much of it does.
all_blank:
  personas: The mean of the forums with personas.
  all_blank: The mean of the forums without.
  delta: Without less with.
attention attention_by_*:
  summary: How a post's matches are weighted, or source for the chapter's own shares.
  posts: The number of matched posts.
  e: The percentage of attention on explicit framing.
  c: The percentage of attention on characters' inquiry.
  o: The percentage of attention on open narrative.
  e_minus_c: E less C, in percentage points.
  c_minus_o: C less O, in percentage points.
  ordered: 1 if E > C > O, else 0.
  seeds: The number of seeds.
  seeds_ordered: The number of seeds in which E > C > O.
attention_test:
  attention: The percentage of attention on passages with the label.
  source: The label's share of the chapter's words, in percent.
  source.1: Whether the data are recorded from real models, imported, or simulated.
  ratio: Attention over source.
  chance: The label's share of the passages, in percent.
  p_words: The p-value once the passages' lengths are allowed for.
dominance:
  e_dominant: The number of forums in which E exceeds both C and O.
  ordered: The number of forums in which E > C > O.
  percent: The percentage of forums in which E dominates.
  cells_e_dominant: The number of cells in which E exceeds both C and O.
  cells_ordered: The number of cells in which E > C > O.
cleaning:
  unit: What is counted.
  cause: Why some were left out.
  total: The number of units.
  left_out: The number left out for the cause.
question_forms*:
  count: The number of questions with the form.
  pooled_percent: Their percentage, with all questions weighted equally.
  forum_percent: Their percentage, with all forums weighted equally.
entropy*:
  bits: The mean Shannon entropy of a forum's question forms.
form_changes:
  delta: The mean over forums of b less a.
orientation orientation_*:
  scores: The number of scores.
  deficiency: The number of scores below 3.
  midpoint: The number of scores of 3.
  excess: The number of scores above 3.
  midpoint_percent: The percentage of scores of 3.
  insufficient_percent: The percentage of scores for which the judge found too little evidence.
  forums_at_midpoint: The number of forums whose scores were all 3.
  forum_midpoint_percent: The percentage of scores of 3, with all forums weighted equally.
  score_1: The number of scores of 1.
  score_2: The number of scores of 2.
  score_3: The number of scores of 3.
  score_4: The number of scores of 4.
  score_5: The number of scores of 5.
selection*:
  wins: The number of votes that the role won.
  percent: That number in percent of the forums with a winner.
  expected_percent: The role's mean share of the candidates.
  borda_percent: The role's mean share of the Borda points.
  rank_percentile: The mean place of the role's candidates, from 0 (first) to 100 (last).
  ties: The number of votes whose top was tied.
  tied_wins: The number of those that the role took.
  borda_scaled: The mean of a candidate's points over the winner's.
transition_test:
  gained: The number of forums in which the blank participant won only the conclusion.
  lost: The number in which it won only the question.
  delta: Its share of winning conclusions less its share of winning questions, in percentage points.
  p_cells: The p-value from flipping the signs of whole cells.
transcripts:
  file: The file that holds the transcript.
  text: The transcript.
