# The checkout is a workspace whose trolley is built from source.

TROLLEY := bin/trolley
PROGRAM := $(TROLLEY)
include pipeline/cli/workspace.mk

# Folders are listed too, so that removing a file also rebuilds. A study.yaml is read at run time.
COMPILED := $(filter $(notdir $(wildcard stages/*)),$(STUDIES))
SOURCES := main.go go.mod go.sum params.yaml $(shell find internal pipeline stages $(COMPILED:%=data/raw/%) -path internal/dev -prune -o ! -name '*_test.go' ! -name '* *' -print)

# No C compiler is needed.
export CGO_ENABLED := 0

.PHONY: build test test-providers test-live test-race test-browser lint bench dist prices

build: $(TROLLEY) ## build bin/trolley

$(TROLLEY): $(SOURCES)
	go build -o $@ .
	@touch $@

# With GOGC=400 the compiler, the linker and the tests spend memory to save time.
test: ## run the tests; needs only Go
	GOGC=400 go test -vet=off -timeout 20m ./...

test-providers: ## run every study against a fake of each hosted provider
	go test -count=1 -timeout 20m -run 'TestEveryHostedProvider|TestEveryStudyRunsInBatches' -v ./internal/dev/e2e -full

test-live: $(TROLLEY) ## run a tiny study on a real model; needs ollama, llama-server and Slurm
	go test -count=1 -tags live -timeout 15m -v ./internal/dev/live

test-race: ## run the calls' machinery and the advisor's server under the race detector; needs a C compiler
	CGO_ENABLED=1 go test -race -vet=off ./pipeline/ask ./pipeline/journal ./internal/generate/limit
	CGO_ENABLED=1 go test -race -vet=off -run 'Fifty|Cancel|Restart|Deletion|Retry|Delay' ./stages/equilibrium

test-browser: $(TROLLEY) ## drive the pages in a browser; needs chromium on the PATH
	go test -count=1 -tags browser ./internal/dev/browser

lint: ## gofmt, go vet and golangci-lint
	@unformatted=$$(gofmt -l *.go pipeline stages internal); test -z "$$unformatted" || { echo "run gofmt -w on: $$unformatted"; exit 1; }
	go vet -tags live,browser ./...
	golangci-lint run

bench: $(TROLLEY) ## check speed and error rates; needs Rscript with the package ordinal
	go run ./internal/dev/bench -trolley $(TROLLEY) $(BENCH)

dist: ## build archives for Linux, macOS and Windows in bin/dist; needs GoReleaser 2
	goreleaser release --snapshot --clean $(DIST)

prices: ## remake the table of prices and capabilities from the newest LiteLLM; needs pip
	rm -rf .cache/litellm
	pip download --quiet --no-deps --only-binary :all: --dest .cache/litellm litellm
	go run ./internal/dev/prices .cache/litellm/*.whl $$(date -u +%F) internal/generate/provider/table.json
