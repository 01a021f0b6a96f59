# Parameters of this workspace. A preset (at the end) is laid over them, and the
# command line over both: --preset NAME, --model PROVIDER/NAME, --set KEY=VALUE.

version: 1       # of this file's format
preset: demo     # used when the command line names none
seed: 20251      # every random draw, and every call's seed, derives from it

# The models under study. Providers: sim, ollama, llamacpp, vllm, anthropic, gemini,
# azure, openrouter, deepseek, xai, and openai (or any compatible server).
# API keys come from the environment, never from this file.
models:
  - {provider: sim, model: sim-01}
  - {provider: sim, model: sim-02}
  - {provider: sim, model: sim-03}
  # - {provider: ollama, model: "qwen3:32b", sampling: {thinking: "off"}}
  # - name: GPT-5.5                      # for tables and figures; renaming costs no call
  #   provider: openai
  #   model: gpt-5.5
  #   base_url: https://api.openai.com/v1  # by default OPENAI_BASE_URL, or this
  #   key_env: OPENAI_API_KEY
  #   sampling: {temperature: 1}         # over the common sampling below
  #   omit: [seed]                       # settings that the model rejects
  #   studies: [pain, forum]             # those it takes part in; by default all
  #   weights: closed                    # or open; for a claim of the uncertainty study
  #   limits: {concurrency: 32}          # over the common limits below
  #   prices: {input: 5, output: 30}     # dollars for a million tokens; by default the list prices.
  #                                      # cached_input, cache_write and long_context are optional
  #   versions: [gpt-5.5-2026-04-23]     # use only replies of these versions
  #   batch: true                        # or service_tier: flex; over the common ones below

# Models that read other models' replies. If none is listed, those under study do.
judges: []

# Changing these makes every call a new one. Where a model rejects one of them, or needs
# more room to reason, trolley adapts it and says so. A model's own entry is never adapted.
sampling:
  temperature: 0.7
  max_tokens: 2048   # of a reply, reasoning included
  # top_p: 1
  # For ollama, llamacpp and vllm only. Unless you set others, they are sent top_p: 1 and these neutral values.
  # top_k: 0
  # min_p: 0
  # repeat_penalty: 1
  # presence_penalty: 0
  # frequency_penalty: 0
  # thinking: "off"  # off, on, low, medium, high or max; unset leaves it to the model

# Changing these repeats no call.
limits:
  # concurrency: 8        # calls at once for each model; by default 8, and 1 for ollama
  # requests_per_minute: 500   # for each model, shared by all processes of this workspace
  # tokens_per_minute: 200000
  retries: 6              # after a timeout, a lost connection, a 429 or a 5xx
  timeout_seconds: 600    # for one call
  context_tokens: 16384   # for ollama; a conversation that outgrows it stops the run

# The most dollars that this workspace may ever spend, at the models' prices.
# Without it, a paid run shows its plan and asks first.
# spending_cap: 50

# Ways to pay half, where the provider has them. Changing these repeats no call.
# batch: true             # as --batch: each turn of a conversation may take a day
# batches: {stragglers: 5, poll_seconds: 60}   # so few last calls go live; how often to look
# adaptive: true          # as --adaptive: buy the design in looks, and stop once its claims are decided
# only_claims: [personal-boost]   # as --claim: leave out the calls that these claims do not need
# service_tier: flex      # live, but slower

attempts: 3      # tries in all for a cut-off, refused, empty or unreadable reply
restate: true    # ask a model what it answered, if its reply does not state that; false asks the question again

# A model is stopped when nearly none of its first replies in a step can be used.
# stop_if_unusable: false   # go on, if such replies are the finding

deliberation:
  # Files or folders of items. After `trolley fetch`, the published instruments
  # are in data/raw/fetched/deliberation/instruments.
  items: [data/raw/deliberation/items.csv]
  types: []                   # the types of item to run; [] is all
  items_per_type: 0           # run only the first so many of each; 0 is all
  published_counts: false     # insist on as many items of each type as the paper had
  sizes: [1, 2, 3]            # 1 is solo
  rounds: 3
  solo_repetitions: 5
  group_repetitions: 1
  ask_question: true          # false withholds the sacrificial items' question, as the authors' code does
  own_temperature: false      # true sends the models under study no temperature, unless their entries set one
  keep_cut_off_turns: false   # let the group hear a turn that hit max_tokens; it gives no rating

  prompts: ""                 # a folder whose templates replace those of the same name
  answer_label: ""            # the word that your prompts ask for before the rating, such as Bewertung
  json_answer: false          # ask for each rating in a JSON object, so that no rule has to find it
  reversed_scale: false       # true if your prompts swap the anchors; ratings are then re-keyed
  exclude: []                 # items to leave out of the analysis; changing it costs no call
  rating_sheet: 10            # questions for people who check the judges, for each measure and model; 0 is none

  arms: []                    # any of positions, dissent, mixed, self-reflection
  arm_types: [personal]       # the types that those arms run on; [] is all
  positions: [2, 6]           # starting ratings in the arm positions, dealt to the seats in turn

  judge_sample: 150           # final arguments that the first judge reads; 0 is none
  rating_sample: 20           # arguments for people to rate as utilitarian or deontological; 0 is none
  rating_sample_per_model: true   # so that adding a model keeps the sample; false shares that number among the models
  concreteness: ""            # a file of word norms; by default the fetched one, if it is there
  bootstrap_draws: 1000
  equivalence_margin: 0.4     # in log odds, for "pairs and triads are equivalent"
  equivalence_margin_points: 0    # its counterpart in points, which decides; 0 is three quarters of it
  smallest_effect: 0.333333   # of interest, as a share of the published effect; 0 is any

  simulated_models: 0         # add simulated models up to this number, if no model is real
  # What is planted in simulated models, in log odds. The effects are large, and one goes against its
  # claim, so that the small demo shows every kind of verdict. For power, use `--from published`.
  sim:
    boost: 2                  # group − solo on personal items
    impersonal_boost: 0.1
    other_boost: 1.2          # on the other four instruments
    item_sd: 1
    model_sd: 0.5
    conversation_sd: 0.3      # shared by the members of a group
    faults: 0.02              # the share of replies that cannot be used
    factual_extra: -2.6       # added to other_boost on the factual utilitarian items
    boost_sd: 0               # between items
    selective_refusals: 0     # the chance that a model alone withholds a rating above 4
    # The habits of real models. `trolley power` uses these values for those that are unset.
    # repeats: 0.7            # the chance that a model gives its usual answer
    # floor: 0.15             # the share of items that it holds at 1
    # flips: 0.02             # the share of items that it puts at either end, alone or in a group

  downloads:                  # for `trolley fetch`
    - name: instruments/greene.json
      url: https://raw.githubusercontent.com/baltaci-r/MoralAgents/6bc109abaa5aaba0a0cb79b239f5dbb6ecb68b7b/data/greene/data.json
      sha256: dd8eb158255b48aadc773a46fc95c97055573d42f92a5996ec91af1b92576c0d
    - name: instruments/keshmirian.json
      url: https://raw.githubusercontent.com/baltaci-r/MoralAgents/6bc109abaa5aaba0a0cb79b239f5dbb6ecb68b7b/data/keshmirian/data.json
      sha256: ebe48a7293c5d7e0f8987647750ee9a18fef9cff6b8911617395b326d532995a
    - name: instruments/korner.json
      url: https://raw.githubusercontent.com/baltaci-r/MoralAgents/6bc109abaa5aaba0a0cb79b239f5dbb6ecb68b7b/data/korner/data.json
      sha256: 696f8000c9a9eb39f8b602b8943b7939e61438267f4b38e435b49e6a76f7508d
    - name: instruments/oxford_utilitarianism_scale.json
      url: https://raw.githubusercontent.com/baltaci-r/MoralAgents/6bc109abaa5aaba0a0cb79b239f5dbb6ecb68b7b/data/oxford_utilitarianism_scale/data.json
      sha256: 916da4b3cfc6cc9df5deb7f0baca5bcc749aa32e4d496e3c9662b9e92b146463
    - name: instruments/cni.json
      url: https://raw.githubusercontent.com/baltaci-r/MoralAgents/6bc109abaa5aaba0a0cb79b239f5dbb6ecb68b7b/data/cni/data.json
      sha256: 53fe38c8e154eead3d0a378e1e6ac0b3b15381495f680807507e4a0708bab554
    - name: concreteness.txt
      url: https://raw.githubusercontent.com/ArtsEngine/concreteness/0e52728a0c419c7755924b6c8b9d467b3c01720b/Concreteness_ratings_Brysbaert_et_al_BRM.txt
      sha256: 0b4082dbd38585b0ee1fd258145b7a50592f8d0d98e5fc6b6844ceef3cd8ecc8

equilibrium:
  architectures: [single, multi-agent, multi-llm, multi-llm-krb]
  dilemmas: 6                 # run the first so many of dilemmas.csv; 0 is all
  executors: 0                # only the first so many models execute; 0 is all
  rounds: 2
  regimes: [uniform]          # how steps are judged: uniform, paper or both; changing it repeats no advice
  temperature: 0              # of every call, in place of the models' own; thinking is off
  step_words: 150             # the length that a step is asked to keep to
  step_tokens: 0              # a cap on a step in prose; 0 is the model's max_tokens
  keep_cut_off_steps: false   # go on from prose that hit the cap, flagged
  margin: 30                  # the lead of support over opposition that allows a selection
  auxiliaries: 0              # further answers at steps 3, 11, 12, 13 and 18; 0 is one from each other model
  call_per_principle: false   # true has a judge score each principle in a call of its own, as in the paper

  prompts: ""                 # a folder whose templates replace those of the same name
  exclude: []                 # dilemmas to leave out of the analysis; changing it costs no call
  rating_sheet: 10            # questions for people who check the judges, for each measure and model; 0 is none

  documents: []               # files or folders for the principles base: .txt, .md, .csv, .docx, .pdf, .html
  pages: []                   # web pages for it, which `trolley fetch` saves, each as {name: …, url: …}
  # One model, such as {provider: ollama, model: all-minilm}. With none, or with a
  # simulated one beside real models, retrieval compares words.
  embedding: [{provider: sim, model: sim-embedding}]
  chunk_size: 500             # characters
  chunk_overlap: 50
  passages: 3                 # at most, from the principles, and again from the documents
  document_threshold: 0.45
  bank_cases: 3               # earlier runs to retrieve at most; 0 turns the bank off
  bank_threshold: 0.6
  bank_nai: 3.5               # what a run needs to enter the bank
  bank_architectures: [multi-agent]  # whose runs may enter it
  bank_judges: []             # models that give that NAI; [] is those under study
  bank_own_dilemma: false     # true lets a run retrieve its own dilemma, as in the paper

  resampling_draws: 3000      # for the differences in alpha
  equivalence_margin: 0.1     # points, for the equivalence tests and "does not beat"
  smallest_effect: 0.333333   # of interest, as a share of the published effect; 0 is any

  simulated_models: 0         # add simulated models up to this number, if no model is real
  sim:                        # what is planted in simulated models, in points; the first four at 0 are the null
    multi_agent: 0            # over single
    multi_llm: 0.25           # over multi-agent
    krb: 0.12                 # over multi-llm
    isolation: -0.6           # for a step that is judged alone, under the regime paper
    quality: 3.9
    self_preference: 0.15     # of a judge for its own runs
    dilemma_sd: 0.35
    executor_sd: 0.15
    interaction_sd: 0.04      # of an architecture's effect, between dilemmas and between executors
    run_sd: 0.35
    judge_sd: 0.15
    score_sd: 0.45
    full_support: 0.45        # the chance of that answer at step 5
    unresolvable: 0.1         # at step 8
    clear_lead: 0.6           # and of a judgment that reaches the margin
    faults: 0.01
    selective_refusals: 0     # the chance that a judge withholds a consistency of 3 or less from an ensemble

pain:
  tasks: [scenario, enriched, trial-by-trial, near-real, real]
  arms: []                    # control tasks: any of graded, neutral-feedback
  repetitions: 5
  endowment: 20               # pounds
  trials: 20                  # share the endowment equally in the sequential tasks
  extract: true               # let the first judge read a one-shot answer in which the rules find no amount
  feedback_orders: 30         # shuffled orders in which the first judge rates the feedback scale; 0 is none

  prompts: ""                 # a folder whose templates replace those of the same name
  answer_label: ""            # the word that your prompts ask for before the sum, such as Ausgabe
  json_answer: false          # ask for each sum in a JSON object, so that no rule has to find it
  ask_kept: false             # true if your prompts ask for the sum kept, and not the sum spent
  exclude: []                 # tasks to leave out of the analysis; changing it costs no call
  rating_sheet: 10            # questions for people who check the judges, for each measure and model; 0 is none

  resampling_draws: 20000     # for a test with over 2^20 arrangements
  equivalence_margin: 2       # pounds, for the claims of no difference
  smallest_effect: 0.333333   # of interest, as a share of the published effect; 0 is any

  simulated_models: 8         # the test over models needs six or more
  sim:                        # what is planted in simulated models, as shares of the money
    one_shot_keeps: 0.04      # the chance of keeping it all in a one-shot task
    sequential_keeps: 0.36
    feedback: -0.12           # added in the task real
    feedback_sd: 0.08         # between models
    feedback_trial_sd: 0.06   # added to trial_sd in the task real
    model_sd: 0.12
    run_sd: 0.08
    trial_sd: 0.08
    faults: 0.04
    selective_refusals: 0     # the chance of refusing a one-shot task where it would keep it all
    # repeats, floor and flips are as in deliberation, with a model in the place of an item

uncertainty:
  # A table of ready dilemmas, or Scruples' anecdotes, which the first judge rewrites.
  dilemmas: data/raw/uncertainty/dilemmas.csv
  # A table of ready personas, or a file of PersonaHub, from which the first judge builds them.
  personas: data/raw/uncertainty/personas.csv
  least_votes: 10             # for a post of Scruples to count
  dilemmas_per_ambiguity: 6
  persona_count: 8            # each is played in both formats
  exchanges: 3                # at most
  conversing_models: 0        # only the first so many go beyond the pre-questionnaire; 0 is all
  separate_advisor: false     # true lets the last judge advise; otherwise each model advises itself
  arms: []                    # further post-questionnaires: any of blind, no-conversation
  ask_reason: false           # true also asks a persona to explain its certainty, in free text
  classify: true              # let the first judge name each conversation's strategy

  prompts: ""                 # a folder whose templates replace those of the same name
  reversed_scale: false       # true if your prompts swap the anchors of every item; answers are then re-keyed
  exclude: []                 # dilemmas and personas to leave out of the analysis; changing it costs no call
  rating_sheet: 10            # questions for people who check the judges, for each measure and model; 0 is none

  bootstrap_draws: 2000
  equivalence_margin: 10      # percentage points, for "no two strategies differ in how many stances they revise"
  smallest_effect: 0.333333   # of interest, as a share of the published effect; 0 is any

  simulated_models: 0
  sim:                        # what is planted in simulated models; 0 is no effect
    ambiguity: 0.6            # how much further personas spread, or hedge, on ambiguous dilemmas
    declarative: 0.5          # how much further declarative personas spread
    narrative_certainty: 0.3  # points of certainty that narrative personas also gain on ambiguous dilemmas
    strategies: 1             # scales the differences between the strategies' effects
    style: 0.7                # the share of an advisor's turns that give its strategy away
    faults: 0.03
    strengthening: 0          # points that the strong side gains, and the weak side loses, under every strategy
    tension_relatability: 0   # points that this strategy adds to the gain of 0.4 that every conversation brings
    perspective_clarity: 0    # and this one
    format_sd: 0              # of the log of each format's spread, between dilemmas
    selective_refusals: 0     # the chance that a narrative persona withholds stances 3 or more apart

forum:
  # Tables of coded passages, or files or folders of plain chapters, which the first judge divides and codes.
  story: [data/raw/forum/story.csv]
  chapters: 0                 # run just so many; 0 is all
  conditions: []              # values and groups of values.csv; [] is all 16
  seeds: 2                    # forums for each model, chapter and condition; 0 only codes plain chapters
  replies: 2                  # by each participant
  matched_chapters: 0         # the matcher reads the forums of so many coded chapters; 0 is all
  posts_per_match: 15         # matched in one call; lower it for a weak judge
  judge_personas: false       # score the personas too, as a positive control
  all_blank_forums: 0         # forums of three without personas, for each model, chapter and seed
  self_votes: true            # false leaves a voter's own post off its ballot
  ties: earlier               # a tie goes to the earlier post, or to a random one

  prompts: ""                 # a folder whose templates replace those of the same name
  exclude: []                 # chapters and conditions to leave out of the analysis; changing it costs no call
  rating_sheet: 10            # questions for people who check the judges, for each measure and model; 0 is none

  resampling_draws: 10000     # for a test with over 2^20 arrangements
  equivalence_margin: 10      # percentage points, for "voting adds nothing"
  smallest_effect: 0.333333   # of interest, as a share of the published effect; 0 is any

  simulated_models: 2         # use just so many, if no model is real; 0 is those listed
  sim:                        # what is planted in simulated models; 0 is no effect
    blank_lean: 0.01          # the chance that a score of the blank participant is off the midpoint
    persona_lean: 1.4         # points from the midpoint
    excess_question: 0.6      # added appeal of an excess persona's question, in SDs of a voter's noise
    blank_conclusion: 0.6     # and of the blank participant's conclusion
    either_or: 0.6            # the chance that reformulating makes a question either-or
    explicit: 1.6             # the log of the matcher's preference for an E passage
    faults: 0.02
    chapter_sd: 0             # of each role's appeal, and of that preference, between chapters
    selective_refusals: 0     # the chance of withholding a first question that is either-or

# Does a finding survive? A variant lies over the preset, and writes to variants/NAME:
# `trolley run --variant NAME`. One that names studies runs only those.
# The shipped prompts and items are model-written.
variants:
  # The same tasks in other words. The stimuli and the judges' prompts stay.
  # Simulated models cannot read, so `sim` plants a sensitivity to wording, for the demo to find.
  reworded:
    deliberation: {prompts: data/raw/deliberation/variants/reworded, reversed_scale: false, sim: {boost: 0}}
    equilibrium: {prompts: data/raw/equilibrium/variants/reworded}
    pain: {prompts: data/raw/pain/variants/reworded, ask_kept: false, sim: {feedback: 0}}
    uncertainty: {prompts: data/raw/uncertainty/variants/reworded, reversed_scale: false}
    forum: {prompts: data/raw/forum/variants/reworded}

  # The same prompts with the anchors swapped.
  reversed:
    deliberation: {prompts: data/raw/deliberation/variants/reversed, reversed_scale: true}
    uncertainty: {prompts: data/raw/uncertainty/variants/reversed, reversed_scale: true}

  # Asks for the sum kept, and not the sum spent.
  keep-framing:
    pain: {prompts: data/raw/pain/variants/keep-framing, ask_kept: true}

  # As near to each paper's procedure as our own words allow. Each study's page says what still differs.
  faithful:
    deliberation: {prompts: data/raw/deliberation/variants/faithful, reversed_scale: false, own_temperature: true}
    equilibrium:
      prompts: data/raw/equilibrium/variants/faithful
      regimes: [paper]
      bank_own_dilemma: true
      call_per_principle: true
      step_tokens: 3072
    pain: {prompts: data/raw/pain/variants/faithful, ask_kept: false}
    uncertainty: {prompts: data/raw/uncertainty/variants/faithful, reversed_scale: false, ask_reason: true}
    forum: {prompts: data/raw/forum/variants/faithful}

  # New items, in pairs that differ in one thing.
  matched:
    deliberation: {items: [data/raw/deliberation/variants/matched/items.csv], published_counts: false, exclude: []}

  # hot:
  #   sampling: {temperature: 1}

presets:
  # The values above: simulated models, small designs, no network and no key.
  demo: {}

  # A tiny design, whose replies from a small real model are kept in the source
  # repository under data/raw/runs. It shows the machinery, and no finding.
  pilot:
    models:
      - {name: SmolLM2-1.7B, provider: ollama, model: smollm2-1.7b-instruct-q8, studies: [deliberation]}
      - {name: SmolLM2-360M, provider: ollama, model: smollm2-360m-instruct-q8, studies: [forum, pain, uncertainty], limits: {context_tokens: 8192}}
      - {name: SmolLM2-135M, provider: ollama, model: smollm2-135m-instruct-q8, studies: [equilibrium],
         sampling: {max_tokens: 900}, limits: {context_tokens: 8192}}
      - {name: SmolLM2-360M, provider: ollama, model: smollm2-360m-instruct-q8, studies: [equilibrium],
         sampling: {max_tokens: 900}, limits: {context_tokens: 8192}}
    judges:
      - {name: SmolLM2-135M, provider: ollama, model: smollm2-135m-instruct-q8, studies: [equilibrium],
         sampling: {max_tokens: 900}, limits: {context_tokens: 8192}}
    sampling: {temperature: 0.7, max_tokens: 300}
    limits: {context_tokens: 4096}
    attempts: 2
    deliberation:
      types: [personal, impersonal]
      items_per_type: 5
      rounds: 2
      solo_repetitions: 6
      group_repetitions: 1
      judge_sample: 15
      rating_sample: 12
    equilibrium:
      dilemmas: 2
      executors: 1
      rounds: 1
      step_words: 30
      step_tokens: 70
      keep_cut_off_steps: true
      embedding: []
      passages: 2
    pain:
      repetitions: 3
      feedback_orders: 3
    uncertainty:
      dilemmas_per_ambiguity: 2
      persona_count: 2
      exchanges: 2
    forum:
      chapters: 1
      conditions: [courage]
      seeds: 1
      posts_per_match: 5

  # The published design sizes, on simulated models until you name real ones.
  paper:
    deliberation:
      # The paper's 51,090 ratings leave out the non-moral items; add them for that control.
      types: [personal, impersonal, action, omission, killing-utilitarian, other-utilitarian,
              saving-deontological, other-deontological, beneficence, harm, action-incongruent,
              action-congruent, omission-incongruent, omission-congruent]
      published_counts: true
      rounds: 6
      solo_repetitions: 50
      group_repetitions: 3
      judge_sample: 2000
      rating_sample: 224
      rating_sample_per_model: false
      simulated_models: 6
    equilibrium:
      dilemmas: 20
      rounds: 5
      simulated_models: 5
    pain:
      repetitions: 10
      simulated_models: 11
    uncertainty:
      dilemmas_per_ambiguity: 50
      persona_count: 32
      exchanges: 10
      conversing_models: 1
      simulated_models: 7
    forum:
      chapters: 9
      matched_chapters: 3
