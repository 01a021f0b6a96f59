# Make starts trolley, and trolley decides by content what is stale.

TROLLEY ?= trolley
STUDIES := $(sort $(patsubst data/raw/%/,%,$(dir $(wildcard data/raw/*/prompts data/raw/*/study.yaml))))
# A frozen plan keeps its own copy of an experiment.
STUDIES := $(sort $(STUDIES) $(notdir $(patsubst %/prompts,%,$(wildcard $(VARIANT:%=data/raw/frozen/%/files/data/raw/*/prompts)))))
STAGES  := ingest generate analyze render
COMMON   = $(strip $(addprefix --preset ,$(PRESET)) $(addprefix --model ,$(MODEL)) \
                   $(addprefix --judge ,$(JUDGE)) $(addprefix --set ,$(SET)) $(addprefix --set spending_cap=,$(CAP)) \
                   $(if $(filter 1 y yes true,$(BATCH)),--batch) $(if $(filter 1 y yes true,$(ADAPTIVE)),--adaptive) $(addprefix --claim ,$(CLAIM)))
OPTIONS  = $(strip $(COMMON) $(addprefix --variant ,$(VARIANT)))
CONSENT  = $(if $(filter 1 y yes true,$(YES)),--yes)

# Only the command line sets these: a MODEL exported for another program must
# not start a paid run.
MODEL   :=
JUDGE   :=
PRESET  :=
VARIANT :=
SET     :=
CAP     :=
YES     :=
BATCH   :=
ADAPTIVE :=
CLAIM   :=
STUDY   :=
SHARDS  := 4
SERVER  :=
SBATCH  :=
CLASSIFY :=
PYTHON  ?= python3

.DEFAULT_GOAL := all
.PHONY: all $(STUDIES) $(STAGES) fetch status check plan cluster robustness classify manuscript verify clean help

all: $(STUDIES) ## every study, from raw data to figures/, tables/ and report/

$(STUDIES): $(PROGRAM)
	@$(TROLLEY) run $@ $(OPTIONS) $(CONSENT)

analyze: generate
render: analyze
$(STAGES) fetch status check plan verify: $(PROGRAM)
	@$(TROLLEY) $@ $(OPTIONS) $(if $(filter generate check,$@),$(CONSENT))

cluster: $(PROGRAM) ## submit to Slurm: STUDY=NAME SHARDS=4 SERVER=HOOK SBATCH="OPTION …"
	@$(TROLLEY) cluster $(STUDY) $(OPTIONS) $(CONSENT) --shards $(SHARDS) $(addprefix --server ,$(SERVER)) $(addprefix --sbatch=,$(SBATCH))

robustness: $(PROGRAM) ## run the variants, and compare each claim across them: VARIANT="NAME …" STUDY=NAME
	@$(TROLLEY) robustness $(VARIANT) $(addprefix --study ,$(STUDY)) $(COMMON) $(CONSENT)

classify: ## score deliberation's arguments with trained classifiers; needs Python with transformers: CLASSIFY="OPTION …"
	@$(PYTHON) data/raw/deliberation/classify.py $(CLASSIFY) \
	  $(wildcard $(addsuffix data/derived/deliberation/observations/arguments.csv,./ variants/*/))

manuscript: $(PROGRAM) ## write methods, numbers, a codebook and a Quarto skeleton in manuscript/, from what has run
	@$(TROLLEY) manuscript $(STUDY) $(addprefix --variant ,$(VARIANT))

fetch: ## download the published instruments
check: ## try each model and judge with a few calls
plan: ## show the calls, tokens and cost still to spend
status: ## say what is stale, and why

verify: ## rebuild offline in a scratch folder, and compare

clean: $(PROGRAM) ## remove what can be made again; a sheet that was filled in moves to data/raw/filled/
	@$(TROLLEY) clean $(VARIANT)

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1|\2/p' $(MAKEFILE_LIST) | awk -F'|' '{printf "  make %-13s %s\n", $$1, $$2}'
	@echo '  make STUDY         one study: $(STUDIES)'
	@echo '  make STAGE         every study, as far as: $(STAGES)'
	@echo 'Variables: PRESET=demo|pilot|paper  VARIANT=NAME  MODEL="PROVIDER/NAME …"  JUDGE=PROVIDER/NAME  SET="KEY=VALUE …"  CAP=DOLLARS  YES=1  BATCH=1  ADAPTIVE=1  CLAIM="NAME …"'
