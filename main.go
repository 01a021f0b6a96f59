// Trolley runs experiments on the moral behaviour of language models, and turns
// the replies into figures and tables.
package main

import (
	"embed"
	"os"

	"trolley/pipeline/cli"
	"trolley/pipeline/study"
	"trolley/stages/deliberation"
	"trolley/stages/equilibrium"
	"trolley/stages/forum"
	"trolley/stages/pain"
	"trolley/stages/uncertainty"
)

var studies = []study.Study{
	deliberation.Study,
	equilibrium.Study,
	pain.Study,
	uncertainty.Study,
	forum.Study,
}

//go:embed params.yaml data/raw/*/prompts data/raw/*/variants data/raw/*/*.csv data/raw/*/*.py
var starter embed.FS

// All the source that the program is built from, which leaves out internal/dev.
//
//go:embed main.go go.mod go.sum pipeline stages
//go:embed internal/engine internal/progress internal/yamlstudy
//go:embed internal/ingest internal/generate internal/analyze internal/render internal/review
var code embed.FS

func main() {
	program := cli.Program{Studies: studies, Starter: starter, Code: code}
	os.Exit(program.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
